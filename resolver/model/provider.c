#include "model/provider.h"

static size_t best_in_tier(struct bits among, const struct bits *tier, bool oldest_first)
{
	size_t words = bits_words(among);
	for (size_t i = 0; i < words; i++) {
		size_t at = oldest_first ? words - 1 - i : i;
		uint64_t word = among.words[at] & (tier ? tier->words[at] : UINT64_MAX);
		if (word)
			return at * 64 +
			       (size_t)(oldest_first ? 63 - __builtin_clzll(word) : __builtin_ctzll(word));
	}
	return NO_CANDIDATE;
}

size_t package_best(const struct package *package, struct bits among)
{
	vec_each (tier, package->tiers) {
		size_t best = best_in_tier(among, tier, package->oldest_first);
		if (best != NO_CANDIDATE)
			return best;
	}
	return best_in_tier(among, NULL, package->oldest_first);
}

static size_t tier_of(const struct package *package, size_t candidate)
{
	size_t tier = 0;
	while (tier < package->tiers.count && !bits_has(package->tiers.items[tier], candidate))
		tier++;
	return tier;
}

size_t package_rank(const struct package *package, size_t candidate)
{
	return tier_of(package, candidate) * package->count +
	       (package->oldest_first ? package->count - 1 - candidate : candidate);
}

struct bits package_better(struct arena *arena, const struct package *package, size_t candidate)
{
	size_t tier = tier_of(package, candidate);
	struct bits better = bits_new(arena, package->count);
	bits_fill(better, package->oldest_first ? candidate + 1 : 0,
		  package->oldest_first ? package->count : candidate, true);
	if (tier < package->tiers.count)
		bits_intersect(better, package->tiers.items[tier]);
	while (tier--)
		bits_unite(better, package->tiers.items[tier]);
	return better;
}

void clash_record(struct arena *arena, struct clash *clash)
{
	vec_push(arena, &clash->one.package->lessons.clashes, clash);
	if (clash->other.package)
		vec_push(arena, &clash->other.package->lessons.clashes, clash);
}

const struct clash *clash_find(struct choice one, struct choice other)
{
	vec_each (known, one.package->lessons.clashes) {
		const struct clash *clash = *known;
		if ((choice_equal(clash->one, one) && choice_equal(clash->other, other)) ||
		    (choice_equal(clash->one, other) && choice_equal(clash->other, one)))
			return clash;
	}
	return NULL;
}
