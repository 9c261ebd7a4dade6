#include "archive/backend.h"

bool listing_add(struct listing_size *total, uint64_t size, struct error *err)
{
	if (++total->members > LIMIT_MEMBERS)
		return error_set(err, "the archive has more members than the limit of %d", LIMIT_MEMBERS);
	if (size > LIMIT_INFLATED - total->inflated)
		return error_set(err, "the archive unpacks to more than the limit of %llu GiB",
				 (unsigned long long)(LIMIT_INFLATED >> 30));
	total->inflated += size;
	return true;
}

bool member_failed(const struct member *member, struct error *err)
{
	return error_wrap(err, "cannot read `%.*s`", STR_ARG(member->path));
}

bool contents_read(struct str *out, struct arena *arena, const struct contents *contents,
		   const struct member *member, uint64_t limit, struct error *err)
{
	if (member->size > limit)
		return error_set(err, "`%.*s` is larger than the limit of %llu MiB", STR_ARG(member->path),
				 (unsigned long long)(limit >> 20));
	return contents->backend->read(out, arena, contents->backend, member, err) ||
	       member_failed(member, err);
}

bool contents_visit(const struct contents *contents, const struct visit *visit, struct error *err)
{
	return !visit->members.count || contents->backend->visit(contents->backend, visit, err);
}
