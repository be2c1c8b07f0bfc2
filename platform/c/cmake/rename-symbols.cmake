# Copies the library INPUT to OUTPUT, with `pipit_private_` before each global symbol of Rust's.
# It is for formats whose objects cannot be joined into one, where they could be made local.

function(run)
    execute_process(COMMAND ${ARGN} OUTPUT_VARIABLE output COMMAND_ERROR_IS_FATAL ANY)
    set(output "${output}" PARENT_SCOPE)
endfunction()

set(scratch "${OUTPUT}.parts")
set(library "${scratch}/library")
file(REMOVE_RECURSE "${scratch}")
file(MAKE_DIRECTORY "${scratch}")
file(COPY_FILE "${INPUT}" "${library}")

# `std` brings imports from Windows. They keep their names, and several members have the same one.
run("${AR}" t "${library}")
string(REGEX MATCHALL "[^\r\n]+\\.dll" members "${output}")
set(imports "")
foreach(member IN LISTS members)
    list(LENGTH imports count)
    file(MAKE_DIRECTORY "${scratch}/${count}")
    run("${AR}" xN 1 "${library}" "${member}" WORKING_DIRECTORY "${scratch}/${count}")
    run("${AR}" dN 1 "${library}" "${member}")
    list(APPEND imports "${scratch}/${count}/${member}")
endforeach()

run("${NM}" --extern-only --defined-only --no-llvm-bc --quiet "${library}")
string(REGEX MATCHALL "[0-9a-f] [A-Z] [^\r\n]+" symbols "${output}")
list(TRANSFORM symbols REPLACE "^. . " "")
list(FILTER symbols EXCLUDE REGEX "^_?pipit_")
list(REMOVE_DUPLICATES symbols)
list(TRANSFORM symbols REPLACE "(.+)" "\\1 pipit_private_\\1\n")
list(JOIN symbols "" renames)
file(WRITE "${scratch}/renames" "${renames}")
run("${OBJCOPY}" "--redefine-syms=${scratch}/renames" "${library}")

run("${AR}" qs "${library}" ${imports})
file(RENAME "${library}" "${OUTPUT}")
file(REMOVE_RECURSE "${scratch}")
