#include <stdbool.h>
#include <stdint.h>

typedef struct {
  uint32_t start, stop, end;
  uint16_t symbol;
  uint8_t field;
  bool missing;
} flat_node;

typedef struct {
  void *tree;
  uint32_t count;
  bool broken;
} parsed_source;

void use_libc_allocator(void);
parsed_source parse_source(const void *language, const char *text, uint32_t length);
void flatten_and_free(void *tree, flat_node *nodes, uint16_t first_kind, uint8_t first_field);
