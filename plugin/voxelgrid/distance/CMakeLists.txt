target_sources(slabvox_voxelgrid PRIVATE air.c air_parcel.c air_store.c distances.c reading.c
               sheets.c sighting.c slice.c tile_set.c transform.c)
slabvox_add_kernels(slabvox_voxelgrid kernels.c)
