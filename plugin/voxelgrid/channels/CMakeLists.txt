target_sources(voxelgrid PRIVATE channel.c fusion.c merging.c reading.c upkeep.c values.c)
slabvox_add_kernels(voxelgrid kernels.c)
