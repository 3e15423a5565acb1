target_sources(voxelgrid PRIVATE images.c tracker.c)
slabvox_add_kernels(voxelgrid kernels.c)
