#include "io/html.h"

#include <libxml/HTMLparser.h>
#include <time.h>

#include "io/library.h"

#if LIBXML_VERSION >= 21400
#define SONAME "libxml2.so.16"
#else
#define SONAME "libxml2.so.2"
#endif

#if LIBXML_VERSION >= 21100
#define NEW_PARSER(X) X(htmlNewSAXParserCtxt)
#else
#define NEW_PARSER(X) X(htmlNewParserCtxt)
#endif

#define FUNCTIONS(X) X(xmlInitParser) X(htmlCtxtReadIO) X(htmlFreeParserCtxt) NEW_PARSER(X)
LAZY_LIBRARY(xml, SONAME, FUNCTIONS)

/* libxml2 takes quadratic time on crafted text, such as one tag with a million attributes. */
enum { LIMIT_SECONDS = 3, BYTES_PER_FURTHER_SECOND = 2 << 20 };

struct scan {
	html_handler *handler;
	void *self;
	struct str text;
	size_t taken;
	double started;
	bool is_too_slow;
};

static double processor_seconds(void)
{
	struct timespec now;
	clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static int supply(void *data, char *buffer, int room)
{
	struct scan *scan = data;
	struct str piece = str_slice(str_skip(scan->text, scan->taken), 0, (size_t)room);
	scan->is_too_slow |= processor_seconds() - scan->started >
			     LIMIT_SECONDS + (double)scan->taken / BYTES_PER_FURTHER_SECOND;
	if (scan->is_too_slow || !piece.size)
		return 0;
	memcpy(buffer, piece.data, piece.size);
	scan->taken += piece.size;
	return (int)piece.size;
}

static void on_tag(void *data, const xmlChar *tag, const xmlChar **attributes)
{
	static const char *const none[] = { NULL };
	const struct scan *scan = data;
	scan->handler(scan->self, (const char *)tag, attributes ? (const char *const *)attributes : none);
}

static htmlParserCtxtPtr parser_new(struct scan *scan)
{
	htmlSAXHandler events = { .startElement = on_tag };
#if LIBXML_VERSION >= 21100
	return xml.htmlNewSAXParserCtxt(&events, scan);
#else
	htmlParserCtxtPtr parser = xml.htmlNewParserCtxt();
	if (parser) {
		*parser->sax = events;
		parser->userData = scan;
	}
	return parser;
#endif
}

bool html_scan(struct str text, html_handler *handler, void *self, struct error *err)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	if (!xml_load(err))
		return false;
	pthread_once(&once, xml.xmlInitParser);
	struct scan scan = { handler, self, .started = processor_seconds() };
	htmlParserCtxtPtr parser = parser_new(&scan);
	if (!parser)
		return error_set(err, "cannot start libxml2");
	AUTO(arena_release) struct arena scratch = { 0 };
	scan.text = str_replace(&scratch, text, STR("\0"), STR(" ")); /* libxml2 2.9 would stop there */
	/* Pulled: text that is pushed is read only up to the first `</html>`. */
	xml.htmlCtxtReadIO(parser, supply, NULL, &scan, NULL, "UTF-8",
			   HTML_PARSE_RECOVER | HTML_PARSE_NOERROR | HTML_PARSE_NOWARNING | HTML_PARSE_NONET |
				   HTML_PARSE_IGNORE_ENC | XML_PARSE_HUGE);
	xml.htmlFreeParserCtxt(parser);
	return !scan.is_too_slow ||
	       error_invalid(err, "its HTML takes longer to read than the limit of %d seconds",
			     LIMIT_SECONDS);
}
