# Arm's MPS2 board with the AN386 image: a Cortex-M4F. picolibc starts it, and gives it the
# arguments, files and console of the machine that runs QEMU.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_SYSTEM_PROCESSOR arm)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_C_FLAGS_INIT "-mcpu=cortex-m4 -mthumb -mfloat-abi=hard -mfpu=fpv4-sp-d16 --specs=picolibc.specs")
string(JOIN " " CMAKE_EXE_LINKER_FLAGS_INIT --oslib=semihost --crt0=semihost
    -Wl,--defsym=__flash=0,--defsym=__flash_size=2M
    -Wl,--defsym=__ram=0x20000000,--defsym=__ram_size=4M,--defsym=__stack_size=64K)

set(PIPIT_RUST_TARGET thumbv7em-none-eabihf CACHE STRING "")
set(PIPIT_FEATURES "reference-physics;portable-dispatch" CACHE STRING "")
set(PIPIT_PROFILE size CACHE STRING "")
