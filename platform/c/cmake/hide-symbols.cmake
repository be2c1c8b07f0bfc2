# Makes the ELF library INPUT into OUTPUT, which is one object whose only global symbols are `pipit_*`.
# Another Rust library in the same program then shares neither its allocator nor its panic handler.

function(run)
    execute_process(COMMAND ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

# Not from `nm`, whose LLVM plug-in can crash on the newer bitcode in Rust's standard library.
file(READ "${CMAKE_CURRENT_LIST_DIR}/../include/pipit.h" header)
string(REGEX MATCHALL "pipit_[a-z0-9_]+\\(" roots "${header}")
list(TRANSFORM roots REPLACE "(.+)\\(" "--undefined=\\1")

cmake_path(REPLACE_FILENAME OUTPUT joined.o OUTPUT_VARIABLE joined)
cmake_path(REPLACE_FILENAME OUTPUT pipit.o OUTPUT_VARIABLE object)
run("${LD}" -r --gc-sections ${roots} "${INPUT}" -o "${joined}")
# GNU ld leaves the imports of dropped code behind, and `objcopy` would make the weak ones strong.
# A second pass leaves them out.
run("${LD}" -r "${joined}" -o "${object}")
# A linker keeps one group of each name, even a local one, and every Rust library has the same.
run("${OBJCOPY}" --wildcard --keep-global-symbol=pipit_* --remove-section=.group
    --remove-section=.llvmbc --remove-section=.llvmcmd "${object}")
file(REMOVE "${OUTPUT}")
run("${AR}" rcs "${OUTPUT}" "${object}")
file(REMOVE "${joined}" "${object}")
