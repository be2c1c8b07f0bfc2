# Copies the library INPUT to OUTPUT, with `pipit_private_` before each global symbol of Rust's.
# It is for formats whose objects cannot be joined into one, where they could be made local.

execute_process(COMMAND "${NM}" --extern-only --defined-only --no-llvm-bc --quiet "${INPUT}"
    OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL "[0-9a-f] [A-Z] [^\n]+" symbols "${symbols}")
list(TRANSFORM symbols REPLACE "^. . " "")
list(FILTER symbols EXCLUDE REGEX "^_?pipit_")
list(REMOVE_DUPLICATES symbols)
list(TRANSFORM symbols REPLACE "(.+)" "\\1 pipit_private_\\1\n")
list(JOIN symbols "" renames)

file(WRITE "${OUTPUT}.renames" "${renames}")
execute_process(COMMAND "${OBJCOPY}" "--redefine-syms=${OUTPUT}.renames" "${INPUT}" "${OUTPUT}"
    COMMAND_ERROR_IS_FATAL ANY)
