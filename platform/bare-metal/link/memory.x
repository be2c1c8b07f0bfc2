/* Arm's MPS2 board with the AN386 image: a Cortex-M4F. */
MEMORY {
    FLASH    : ORIGIN = 0x00000000, LENGTH = 2M - 64K
    SCENARIO : ORIGIN = 0x001f0000, LENGTH = 64K
    PACK     : ORIGIN = 0x00200000, LENGTH = 2M
    /* The stack is first, so that it overflows into nothing and faults. These two are 2 MiB. */
    STACK    : ORIGIN = 0x20000000, LENGTH = 64K
    RAM      : ORIGIN = 0x20010000, LENGTH = 2M - 64K
    PSRAM    : ORIGIN = 0x21000000, LENGTH = 16M
}

_stack_start = ORIGIN(STACK) + LENGTH(STACK);
_stack_end = ORIGIN(STACK);

stack_begin = _stack_end;
stack_end = _stack_start;
scenario_begin = ORIGIN(SCENARIO);
scenario_end = ORIGIN(SCENARIO) + LENGTH(SCENARIO);
pack_begin = ORIGIN(PACK);
pack_end = ORIGIN(PACK) + LENGTH(PACK);
small_heap_begin = __sheap;
small_heap_end = ORIGIN(RAM) + LENGTH(RAM);
large_heap_begin = ORIGIN(PSRAM);
large_heap_end = ORIGIN(PSRAM) + LENGTH(PSRAM);
