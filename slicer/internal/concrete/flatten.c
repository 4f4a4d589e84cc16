#include "flatten.h"

#include <time.h>

// The part of tree-sitter 0.25's api.h that is used here. The library itself is
// linked by its Go module, whose headers cgo cannot reach from another package.
typedef struct {
  uint32_t context[4];
  const void *id, *tree;
} TSNode;
typedef struct {
  const void *tree, *id;
  uint32_t context[3];
} TSTreeCursor;
typedef struct {
  uint32_t row, column;
} TSPoint;
typedef struct {
  void *payload;
  const char *(*read)(void *payload, uint32_t offset, TSPoint, uint32_t *length);
  int encoding;
  void *decode;
} TSInput;
typedef struct {
  void *payload;
  uint32_t current_byte_offset;
  bool has_error;
} TSParseState;
typedef struct {
  void *payload;
  bool (*progress_callback)(TSParseState *);
} TSParseOptions;

void ts_set_allocator(void *malloc, void *calloc, void *realloc, void *free);
void *ts_parser_new(void);
bool ts_parser_set_language(void *parser, const void *language);
void *ts_parser_parse_with_options(void *parser, const void *old, TSInput, TSParseOptions);
void ts_parser_delete(void *parser);
TSNode ts_tree_root_node(const void *tree);
void ts_tree_delete(void *tree);
uint32_t ts_node_descendant_count(TSNode);
uint32_t ts_node_start_byte(TSNode);
uint32_t ts_node_end_byte(TSNode);
uint16_t ts_node_symbol(TSNode);
bool ts_node_has_error(TSNode);
bool ts_node_is_missing(TSNode);
TSTreeCursor ts_tree_cursor_new(TSNode);
TSNode ts_tree_cursor_current_node(const TSTreeCursor *);
uint16_t ts_tree_cursor_current_field_id(const TSTreeCursor *);
bool ts_tree_cursor_goto_first_child(TSTreeCursor *);
bool ts_tree_cursor_goto_next_sibling(TSTreeCursor *);
bool ts_tree_cursor_goto_parent(TSTreeCursor *);
void ts_tree_cursor_delete(TSTreeCursor *);

void use_libc_allocator(void) { ts_set_allocator(0, 0, 0, 0); }

typedef struct {
  const char *text;
  uint32_t length, polls;
  double started;
  bool broken;
} job;

static double thread_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return now.tv_sec + 1e-9 * now.tv_nsec;
}

static const char *read_text(void *payload, uint32_t offset, TSPoint point, uint32_t *length) {
  const job *j = payload;
  *length = offset < j->length ? j->length - offset : 0;
  return *length ? j->text + offset : "";
}

// Recovery from errors can take quadratic time. Sound code gets ten times the
// allowance, so that a slow machine refuses none.
static bool over_time_limit(TSParseState *state) {
  job *j = state->payload;
  j->broken |= state->has_error;
  if (++j->polls % 16 && !j->broken) return false;  // the clock is a system call
  if (j->started == 0) j->started = thread_seconds();
  return thread_seconds() - j->started > (1 + 4e-6 * state->current_byte_offset) * (j->broken ? 1 : 10);
}

parsed_source parse_source(const void *language, const char *text, uint32_t length) {
  void *parser = ts_parser_new();
  ts_parser_set_language(parser, language);
  job j = {.text = text, .length = length};
  void *tree = ts_parser_parse_with_options(parser, 0, (TSInput){.payload = &j, .read = read_text},
                                            (TSParseOptions){&j, over_time_limit});
  ts_parser_delete(parser);
  if (!tree) return (parsed_source){0};
  TSNode root = ts_tree_root_node(tree);
  return (parsed_source){tree, ts_node_descendant_count(root), ts_node_has_error(root)};
}

void flatten_and_free(void *tree, flat_node *nodes, uint16_t first_kind, uint8_t first_field) {
  TSTreeCursor cursor = ts_tree_cursor_new(ts_tree_root_node(tree));
  uint32_t count = 0;
  for (bool more = true; more;) {
    TSNode node = ts_tree_cursor_current_node(&cursor);
    uint16_t symbol = ts_node_symbol(node);
    nodes[count] = (flat_node){
        .start = ts_node_start_byte(node),
        .stop = ts_node_end_byte(node),
        .end = count + ts_node_descendant_count(node),
        .symbol = symbol == UINT16_MAX ? symbol : first_kind + symbol,
        .field = first_field + ts_tree_cursor_current_field_id(&cursor),
        .missing = ts_node_is_missing(node),
    };
    count++;
    if (ts_tree_cursor_goto_first_child(&cursor)) continue;
    while (more && !ts_tree_cursor_goto_next_sibling(&cursor)) more = ts_tree_cursor_goto_parent(&cursor);
  }
  ts_tree_cursor_delete(&cursor);
  ts_tree_delete(tree);
}
