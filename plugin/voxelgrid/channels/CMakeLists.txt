target_sources(slabvox_voxelgrid PRIVATE channel.c fusion.c merging.c reading.c upkeep.c values.c)
slabvox_add_kernels(slabvox_voxelgrid kernels.c)
