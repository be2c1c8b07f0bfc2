/* A server half in C. The hooks that it leaves out are linked as traps, and are never called. */

#include <stdio.h>
#include <stdlib.h>

#include "server_mod.h"

static void say(const char *text) {
    server_mod_string_t line;
    server_mod_string_set(&line, text);
    ironlark_host_log_log(IRONLARK_HOST_LOG_LEVEL_INFO, &line);
}

server_mod_callback_code_t exports_ironlark_host_server_api_init(void) {
    ironlark_host_map_api_list_spawn_point_t points;
    server_mod_subtask_status_t status = ironlark_host_map_api_spawn_points(&points);
    if (SERVER_MOD_SUBTASK_STATE(status) != SERVER_MOD_SUBTASK_RETURNED) abort();

    char line[64];
    snprintf(line, sizeof line, "spawn points: %zu", points.len);
    say(line);
    ironlark_host_map_api_list_spawn_point_free(&points);
    exports_ironlark_host_server_api_init_return();
    return SERVER_MOD_CALLBACK_CODE_EXIT;
}

static int compare(const void *left, const void *right) {
    return *(const int *)left - *(const int *)right;
}

server_mod_callback_code_t exports_ironlark_host_server_api_on_tick(
    exports_ironlark_host_server_api_context_t *context, float seconds) {
    enum { COUNT = 101 };
    int *numbers = malloc(COUNT * sizeof *numbers);
    for (int index = 0; index < COUNT; index++) numbers[index] = index * 37 % COUNT;
    qsort(numbers, COUNT, sizeof *numbers, compare);
    printf("tick %llu after %.3f s: the median is %d\n", context->now, seconds, numbers[COUNT / 2]);
    fflush(stdout);
    free(numbers);
    exports_ironlark_host_server_api_on_tick_return();
    return SERVER_MOD_CALLBACK_CODE_EXIT;
}
