// Assertions that say where, and that NDEBUG leaves in.
#ifndef EXPECT_H
#define EXPECT_H

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "pipit.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define EXPECT(condition) expect(condition, #condition, "", __FILE__, __LINE__)
// The call gives this status, and the host's error text has these words in it.
#define EXPECT_ERROR(host, call, status, words) \
    expect_status(host, call, PIPIT_STATUS_##status, words, #call, __FILE__, __LINE__)
#define EXPECT_OK(host, call) EXPECT_ERROR(host, call, OK, "")

static inline void expect(bool holds, const char *what, const char *got, const char *file,
                          int line) {
    if (holds) return;
    fprintf(stderr, "%s:%d: failed: %s\n%s\n", file, line, what, got);
    exit(1);
}

static inline void expect_status(PipitHost *host, PipitStatus got, PipitStatus wanted,
                                 const char *words, const char *call, const char *file, int line) {
    const char *text = pipit_error_text(host, got);
    expect(got == wanted && strstr(text, words), call, text, file, line);
}

#endif
