#include "tests/plugin/hashes.h"

svx_hash *new_hash(svx_hash_desc desc)
{
    svx_hash *hash = NULL;
    desc.struct_size = sizeof desc;
    desc.device = tested_device();
    assert_ok(hash_api->create(&desc, &hash, &last_error));
    return hash;
}

svx_hash_info hash_info_of(svx_hash *hash)
{
    svx_hash_info info = {.struct_size = sizeof info};
    assert_ok(hash_api->get_info(hash, &info, &last_error));
    return info;
}

const svx_u32_list *list_of(svx_hash *hash, list_slot slot, svx_memory memory)
{
    const svx_u32_list *list = NULL;
    assert_ok(slot(hash, memory, &list, &last_error));
    assert_int_equal(list->items.format, SVX_FORMAT_U32);
    assert_int_equal(list->items.memory, memory);
    return list;
}

void *read_hash_buffer(const void *buffer, size_t offset, size_t bytes)
{
    return array_read(
        (svx_array){(uint8_t *)buffer + offset, last_memory(), SVX_FORMAT_U8, bytes, 0});
}

void destroy_hash_at(svx_hash **hash)
{
    hash_api->destroy(*hash);
}
