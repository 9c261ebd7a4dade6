#include "io/digest.h"

#include <openssl/evp.h>

#include "io/library.h"

#define FUNCTIONS(X)      \
	X(EVP_MD_CTX_new) \
	X(EVP_MD_CTX_free) X(EVP_get_digestbyname) X(EVP_DigestInit) X(EVP_DigestUpdate) X(EVP_DigestFinal)
LAZY_LIBRARY(crypto, "libcrypto.so." OPENSSL_MSTR(OPENSSL_SHLIB_VERSION), FUNCTIONS)

static void release(void *state)
{
	crypto.EVP_MD_CTX_free(state);
}

static const char *openssl_name(struct str algorithm)
{
	static const char *const names[][2] = {
		{ "sha256", "sha256" },      { "sha384", "sha384" },      { "sha512", "sha512" },
		{ "sha224", "sha224" },      { "sha1", "sha1" },          { "md5", "md5" },
		{ "blake2b", "blake2b512" }, { "blake2s", "blake2s256" }, { "sha3_224", "sha3-224" },
		{ "sha3_256", "sha3-256" },  { "sha3_384", "sha3-384" },  { "sha3_512", "sha3-512" },
	};
	for (size_t i = 0; i < COUNT_OF(names); i++)
		if (str_equal_nocase(algorithm, str_of(names[i][0])))
			return names[i][1];
	return "";
}

bool digest_is_known(struct str algorithm)
{
	return *openssl_name(algorithm);
}

bool digest_start(struct digest **out, struct arena *arena, struct str algorithm, struct error *err)
{
	if (!crypto_load(err))
		return false;
	EVP_MD_CTX *state = crypto.EVP_MD_CTX_new();
	arena_defer(arena, release, state);
	*out = (struct digest *)state;
	const EVP_MD *kind = crypto.EVP_get_digestbyname(openssl_name(algorithm));
	return (state && kind && crypto.EVP_DigestInit(state, kind)) ||
	       error_set(err, "OpenSSL offers no `%.*s`", STR_ARG(algorithm));
}

void digest_add(struct digest *state, struct str bytes)
{
	crypto.EVP_DigestUpdate((EVP_MD_CTX *)state, bytes.data, bytes.size);
}

struct str digest_finish(struct digest *state, struct arena *arena)
{
	unsigned char digest[EVP_MAX_MD_SIZE];
	unsigned size = 0;
	crypto.EVP_DigestFinal((EVP_MD_CTX *)state, digest, &size);
	struct buf text = { .arena = arena };
	for (size_t i = 0; i < size; i++)
		buf_format(&text, "%02x", digest[i]);
	return buf_str(&text);
}

static bool is_hex(char c)
{
	/* A table, since a branch on a digest's digits cannot be predicted. */
	static const bool digits[256] = { ['0' ... '9'] = true, ['a' ... 'f'] = true };
	return digits[(unsigned char)c];
}

bool sha256_is_hex(struct str text)
{
	return text.size == SHA256_HEX_SIZE && str_eat_while(&text, is_hex).size == SHA256_HEX_SIZE;
}
