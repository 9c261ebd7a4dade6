/* RFC 1951, section 3.2.7. Random bits hardly ever describe three complete Huffman codes. */
#include "archive/block.h"

enum {
	LENGTH_CODES = 19,
	LONGEST_LENGTH_CODE = 7,
	LONGEST_CODE = 15,
	MOST_LITERALS = 286,
	MOST_DISTANCES = 30,
	END_OF_BLOCK = 256,
	LONGEST_HEADER = 600, /* bytes, with room for reading eight at a time */
};

struct length_code {
	uint8_t symbol, size;
};

/* The next 57 bits at least. */
static uint64_t peek(const char *data, size_t bit)
{
	uint64_t word;
	memcpy(&word, data + bit / 8, sizeof(word));
	return word >> bit % 8;
}

static bool is_complete(const uint8_t *sizes, size_t count, bool may_be_single)
{
	unsigned used = 0;
	for (size_t i = 0; i < count; i++)
		used += sizes[i] ? 1U << (LONGEST_CODE - sizes[i]) : 0;
	return used == 1U << LONGEST_CODE || (may_be_single && (!used || used == 1U << (LONGEST_CODE - 1)));
}

/* Codes are packed from their highest bit, so the table is indexed by the reverse. */
static void fill_table(struct length_code *table, const uint8_t *sizes)
{
	unsigned code = 0;
	for (unsigned size = 1; size <= LONGEST_LENGTH_CODE; size++, code <<= 1) {
		for (unsigned symbol = 0; symbol < LENGTH_CODES; symbol++) {
			if (sizes[symbol] != size)
				continue;
			unsigned index = 0;
			for (unsigned i = 0; i < size; i++)
				index |= (code >> i & 1) << (size - 1 - i);
			for (; index < 1U << LONGEST_LENGTH_CODE; index += 1U << size)
				table[index] = (struct length_code){ (uint8_t)symbol, (uint8_t)size };
			code++;
		}
	}
}

static bool read_sizes(uint8_t *sizes, size_t count, const struct length_code *table, const char *data,
		       size_t bit)
{
	static const struct {
		unsigned bits, least;
	} repeats[] = { { 2, 3 }, { 3, 3 }, { 7, 11 } };
	for (size_t done = 0; done < count;) {
		uint64_t bits = peek(data, bit);
		struct length_code code = table[bits % (1U << LONGEST_LENGTH_CODE)];
		bit += code.size;
		if (code.symbol <= LONGEST_CODE) {
			sizes[done++] = code.symbol;
			continue;
		}
		size_t kind = code.symbol - LONGEST_CODE - 1;
		size_t run = repeats[kind].least + (bits >> code.size) % (1U << repeats[kind].bits);
		if (run > count - done || (!kind && !done))
			return false;
		memset(sizes + done, kind ? 0 : sizes[done - 1], run);
		done += run;
		bit += repeats[kind].bits;
	}
	return true;
}

static bool has_codes(const char *data, size_t bit, size_t literals, size_t distances, size_t lengths)
{
	static const uint8_t order[] = { 16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15 };
	uint64_t bits = peek(data, bit);
	unsigned used = 0;
	for (size_t i = 0; i < lengths; i++)
		used += (128U >> (bits >> 3 * i) % 8) % 128;
	if (used != 128)
		return false;
	uint8_t length_sizes[LENGTH_CODES] = { 0 }, sizes[MOST_LITERALS + MOST_DISTANCES] = { 0 };
	struct length_code table[1U << LONGEST_LENGTH_CODE] = { 0 };
	for (size_t i = 0; i < lengths; i++)
		length_sizes[order[i]] = (bits >> 3 * i) % 8;
	fill_table(table, length_sizes);
	return read_sizes(sizes, literals + distances, table, data, bit + 3 * lengths) &&
	       sizes[END_OF_BLOCK] && is_complete(sizes, literals, false) &&
	       is_complete(sizes + literals, distances, true);
}

size_t block_find(struct str bytes, size_t from)
{
	enum { DYNAMIC = 2 };
	for (size_t bit = from; bit / 8 + LONGEST_HEADER < bytes.size; bit++) {
		uint64_t bits = peek(bytes.data, bit);
		size_t literals = 257 + (bits >> 3) % 32, distances = 1 + (bits >> 8) % 32;
		if ((bits >> 1) % 4 == DYNAMIC && literals <= MOST_LITERALS && distances <= MOST_DISTANCES &&
		    has_codes(bytes.data, bit + 17, literals, distances, 4 + (bits >> 13) % 16))
			return bit;
	}
	return SIZE_MAX;
}
