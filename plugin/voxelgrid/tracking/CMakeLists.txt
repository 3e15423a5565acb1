target_sources(slabvox_voxelgrid PRIVATE images.c iterations.c tracker.c)
slabvox_add_kernels(slabvox_voxelgrid kernels.c)
