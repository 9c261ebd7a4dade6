/* Raw deflate streams (RFC 1951) through ISA-L, which is twice as fast as zlib. */
#pragma once

#include "base/error.h"

struct inflater;

bool inflater_new(struct inflater **out, struct arena *arena, struct error *err);
/* For the start of a stream. */
void inflater_reset(struct inflater *inflater);
/*
 * For a block that starts at bit `bit` of `first_byte`, with the input going on after that byte.
 * The 32 KiB of output before it are taken to be all `filler`.
 */
void inflater_enter(struct inflater *inflater, uint8_t first_byte, unsigned bit, char filler);
void inflater_copy(struct inflater *to, const struct inflater *from);

/* Takes from `input` and gives `*made` bytes, until one of the two runs out. False if malformed. */
bool inflater_run(size_t *made, struct inflater *inflater, struct str *input, char *buffer, size_t room);
bool inflater_has_ended(const struct inflater *inflater);
/* The whole bytes that were taken from the input but lie after the stream's end. */
size_t inflater_surplus(const struct inflater *inflater);
/* Of all the output since `inflater_reset`, once the stream has ended. */
uint32_t inflater_crc(const struct inflater *inflater);
