/* A user of the hash library, in C, C++ or CUDA: inserts keys in a batch and looks them up one by
 * one, in a kernel where there is one. */
#include <hashcore/group_map.h>
#include <hashcore/table.h>

#include <stdio.h>

enum { KEYS = 3 };

#ifdef __CUDACC__
__global__ void find_keys(hc_table_view view, const int32_t (*keys)[3], uint32_t *rows)
{
    rows[threadIdx.x] = hc_find(&view, keys[threadIdx.x]);
}
#endif

int main(void)
{
    static int32_t keys[KEYS][3] = {{1, 2, 3}, {-4, 5, 6}, {1, 2, 3}};
    static uint32_t rows[KEYS];
    static hc_device_desc on_cpu;
    static hc_table_desc defaults;
    static hc_batch batch;
    const hc_rows key_array = {keys, KEYS, sizeof *keys, sizeof *keys, HC_HOST};
    const hc_rows row_array = {rows, KEYS, sizeof *rows, sizeof *rows, HC_HOST};
    batch.keys = key_array;
    batch.rows = row_array;

    hc_error error;
    hc_device *device = hc_open(&on_cpu, &error);
    if (!device) {
        return puts(error.message), 1;
    }
    static hc_table table;
    if (!hc_enter(device) || !hc_table_create(&table, device, &defaults) ||
        !hc_table_insert(&table, &batch) || !hc_table_expose(&table)) {
        return puts(device->error.message), 1;
    }
    printf("%s, %s\n", rows[0] == rows[2] ? "shared" : "apart",
           rows[0] == rows[1] ? "shared" : "apart");
#ifndef __CUDACC__
    const hc_table_view view = table.view;
    puts(view.key_words == 3 && hc_find(&view, keys[1]) == rows[1] ? "found" : "lost");
#endif
    hc_table_destroy(&table);
    hc_leave(device);
    hc_close(device);
    return 0;
}
