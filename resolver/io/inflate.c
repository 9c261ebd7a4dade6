#include "io/inflate.h"

#include <isa-l/igzip_lib.h>

#include "io/library.h"

#define FUNCTIONS(X) X(isal_inflate_init) X(isal_inflate_set_dict) X(isal_inflate)
LAZY_LIBRARY(isal, "libisal.so.2", FUNCTIONS)

struct inflater {
	struct inflate_state state;
};

bool inflater_new(struct inflater **out, struct arena *arena, struct error *err)
{
	if (!isal_load(err))
		return false;
	*out = arena_alloc_raw(arena, sizeof(**out));
	inflater_reset(*out);
	return true;
}

void inflater_reset(struct inflater *inflater)
{
	isal.isal_inflate_init(&inflater->state);
	inflater->state.crc_flag = ISAL_GZIP_NO_HDR;
}

void inflater_enter(struct inflater *inflater, uint8_t first_byte, unsigned bit, char filler)
{
	uint8_t history[ISAL_DEF_HIST_SIZE];
	memset(history, filler, sizeof(history));
	isal.isal_inflate_init(&inflater->state);
	isal.isal_inflate_set_dict(&inflater->state, history, sizeof(history));
	inflater->state.read_in = first_byte >> bit;
	inflater->state.read_in_length = 8 - (int32_t)bit;
}

void inflater_copy(struct inflater *to, const struct inflater *from)
{
	*to = *from;
}

bool inflater_run(size_t *made, struct inflater *inflater, struct str *input, char *buffer, size_t room)
{
	struct inflate_state *state = &inflater->state;
	uint32_t offered = (uint32_t)MIN(input->size, (size_t)INT32_MAX);
	state->next_in = (uint8_t *)input->data;
	state->avail_in = offered;
	state->next_out = (uint8_t *)buffer;
	state->avail_out = (uint32_t)MIN(room, (size_t)INT32_MAX);
	int status = isal.isal_inflate(state);
	*made = (size_t)((char *)state->next_out - buffer);
	*input = str_skip(*input, offered - state->avail_in);
	return status == ISAL_DECOMP_OK;
}

bool inflater_has_ended(const struct inflater *inflater)
{
	return inflater->state.block_state == ISAL_BLOCK_FINISH;
}

size_t inflater_surplus(const struct inflater *inflater)
{
	return (size_t)inflater->state.read_in_length / 8;
}

uint32_t inflater_crc(const struct inflater *inflater)
{
	return inflater->state.crc;
}
