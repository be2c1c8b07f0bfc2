/* QEMU's `virt` board, with more than 1 GiB. Only the first gigabyte is mapped as executable. */
MEMORY {
    image    : ORIGIN = 0x40080000, LENGTH = 4M
    SCENARIO : ORIGIN = 0x801f0000, LENGTH = 64K
    PACK     : ORIGIN = 0x80200000, LENGTH = 30M
    HEAP     : ORIGIN = 0x82000000, LENGTH = 32M
}

stack_begin = boot_stack_begin;
stack_end = boot_stack_end;
scenario_begin = ORIGIN(SCENARIO);
scenario_end = ORIGIN(SCENARIO) + LENGTH(SCENARIO);
pack_begin = ORIGIN(PACK);
pack_end = ORIGIN(PACK) + LENGTH(PACK);
small_heap_begin = ORIGIN(HEAP);
/* `micro`'s 2 MiB, and the 5% that a heap needs beyond its sum. */
small_heap_end = ORIGIN(HEAP) + 2M + 2M / 20;
large_heap_begin = ORIGIN(HEAP);
large_heap_end = ORIGIN(HEAP) + LENGTH(HEAP);
