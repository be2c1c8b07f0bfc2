// A fixed heap. It is first fit, in order of address, so it fragments as a small device's heap does.
#ifndef FIRST_FIT_H
#define FIRST_FIT_H

#include <stdbool.h>
#include <stddef.h>

enum { GRAIN = 16 };

typedef struct Gap {
    size_t bytes;
    struct Gap *next;
} Gap;

typedef struct FirstFit {
    void *memory;
    size_t bytes;
    Gap *gaps;
} FirstFit;

// Makes an empty heap of this size, in place of the one that was there.
void first_fit_reset(FirstFit *heap, size_t bytes);
bool first_fit_is_empty(const FirstFit *heap);

// For a PipitRuntime whose `user` is a FirstFit.
void *first_fit_allocate(void *heap, size_t bytes, size_t align);
void first_fit_release(void *heap, void *block, size_t bytes, size_t align);

#endif
