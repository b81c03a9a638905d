#ifndef BRAID_GPU_RUNTIME_TENSOR_MAPS_H
#define BRAID_GPU_RUNTIME_TENSOR_MAPS_H

/* Frees the maps of all tensors in `buffer`, which is about to be freed or unregistered. It may
 * make another device current. Any number of threads may call this at once. */
void braid__free_tensor_maps(const void *buffer);

#endif
