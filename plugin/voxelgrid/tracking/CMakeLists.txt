target_sources(voxelgrid PRIVATE images.c iterations.c tracker.c)
slabvox_add_kernels(voxelgrid kernels.c)
