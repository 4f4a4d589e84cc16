// An LSTM over packed sequences, with the loop over time inside the kernel.
//
// A task is one direction of some sequences, so the threads never wait for each other. It advances up to
// LSTM_SLOTS of them at once, by one product with weights that are packed once for the call. When a sequence
// ends, the next takes its slot. No row's result depends on its neighbours, and so none on the threads.

enum { LSTM_SLOTS = 32, GATES = 4 };

// A slot's state lies in the room's rows of the same number. Going backward, they hold its gradient.
typedef struct {
  float hidden[LSTM_SLOTS * MAX_LSTM_WIDTH], cell[LSTM_SLOTS * MAX_LSTM_WIDTH];
  float gates[LSTM_SLOTS * GATES * MAX_LSTM_WIDTH];
} lstm_room;
_Static_assert(sizeof(lstm_room) <= offsetof(slab, job), "an LSTM must leave a slab's tag alone");
_Static_assert(GATES * MAX_LSTM_WIDTH * (MAX_LSTM_WIDTH + LINE_FLOATS) <= SHARED_FLOATS / 2,
               "the weights of both directions must fit");

typedef struct {
  pool *pool;
  const void *args;
  const lstm_inputs *in;
  int backward;
  int64_t groups;  // of sequences, in each direction
} lstm_job;

typedef struct {
  int64_t sequence, row, rows_left;
} lstm_slot;

typedef struct {
  lstm_inputs in;
  int64_t direction, step;  // step is 1 or -1, from a row to the one that is visited next
  range waiting;            // the sequences that have not had a slot
  // The states that the sequences start from, and where theirs go at the end. All are optional.
  const float *start_hidden, *start_cell;
  float *end_hidden, *end_cell;
  lstm_room *room;
  lstm_slot slots[LSTM_SLOTS];
  int64_t live;
} lstm_task;

static float *packed_weights(const lstm_job *job, int64_t direction) {
  return pool_shared(job->pool) + direction * (SHARED_FLOATS / 2);
}

static void pack_weights_task(const void *context, int64_t direction) {
  const lstm_job *job = context;
  const int64_t width = job->in->width, wide = GATES * width;
  pack_slab(packed_weights(job, direction), job->in->weights[direction], wide, job->backward,
            job->backward ? wide : width, job->backward ? width : wide, 0);
}

static void run_lstm(pool *p, const void *args, const lstm_inputs *in, int backward, task_fn run) {
  const int64_t groups =
      least(divide_up(pool_threads(p), in->directions), divide_up(in->sequences, TILE_ROWS));
  const lstm_job job = {p, args, in, backward, groups};
  pool_run(p, in->directions, pack_weights_task, &job);
  pool_run(p, in->directions * groups, run, &job);
}

// The groups have about equally many rows.
static int64_t first_of_group(const lstm_job *job, int64_t group) {
  const lstm_inputs *in = job->in;
  if (group == job->groups) return in->sequences;
  int64_t sequence = 0;
  while (in->offsets[sequence] * job->groups < in->offsets[in->sequences] * group) sequence++;
  return sequence;
}

static lstm_task lstm_task_of(const lstm_job *job, int64_t task) {
  const int64_t direction = task / job->groups, group = task % job->groups;
  return (lstm_task){.in = *job->in,
                     .direction = direction,
                     .step = direction == job->backward ? 1 : -1,
                     .waiting = {group, first_of_group(job, group), first_of_group(job, group + 1)},
                     .room = pool_workspace()};
}

// Where the direction's columns start in a row of a state.
INLINE int64_t state_at(const lstm_task *t, int64_t row) {
  return (row * t->in.directions + t->direction) * t->in.width;
}

// Without a source it writes zeros, and without a target nothing.
static void copy_state(float *to, int64_t to_at, const float *from, int64_t from_at, int64_t width) {
  if (to) EACH_VECTOR(c, n, 0, width, { store(to + to_at + c, load_optional(from, from_at + c, n), n); });
}

static void start_sequence(lstm_task *t) {
  const int64_t sequence = t->waiting.first++, slot = t->live++, width = t->in.width;
  const int64_t first = t->in.offsets[sequence], last = t->in.offsets[sequence + 1];
  t->slots[slot] = (lstm_slot){sequence, t->step > 0 ? first : last - 1, last - first};
  copy_state(t->room->hidden, slot * width, t->start_hidden, state_at(t, sequence), width);
  copy_state(t->room->cell, slot * width, t->start_cell, state_at(t, sequence), width);
}

// The last slot moves into the gap, so that the live ones stay consecutive.
static void end_sequence(lstm_task *t, int64_t slot) {
  const int64_t at = state_at(t, t->slots[slot].sequence), last = --t->live, width = t->in.width;
  copy_state(t->end_hidden, at, t->room->hidden, slot * width, width);
  copy_state(t->end_cell, at, t->room->cell, slot * width, width);
  t->slots[slot] = t->slots[last];
  copy_state(t->room->hidden, slot * width, t->room->hidden, last * width, width);
  copy_state(t->room->cell, slot * width, t->room->cell, last * width, width);
}

// Replaces the sequences that have ended, and says whether any row is left.
static int refill_slots(lstm_task *t) {
  for (int64_t slot = 0; slot < LSTM_SLOTS;) {
    if (slot == t->live && t->waiting.first == t->waiting.last) break;
    if (slot == t->live) start_sequence(t);
    if (t->slots[slot].rows_left == 0) {
      end_sequence(t, slot);
    } else {
      slot++;
    }
  }
  return t->live > 0;
}

// Each slot walks through memory of its own, which is more streams than a processor follows by itself.
INLINE void fetch_row(const float *row, int64_t width) {
  for (int64_t c = 0; c < width; c += LINE_FLOATS) __builtin_prefetch(row + c, 0, 2);
}

static void lstm_row(const lstm_args *a, const lstm_task *t, int64_t slot) {
  const int64_t width = t->in.width, row = t->slots[slot].row, at = state_at(t, row);
  const float *from_input = a->from_input[t->direction] + row * GATES * width,
              *from_state = t->room->gates + slot * GATES * width;
  float *hidden = t->room->hidden + slot * width, *cell = t->room->cell + slot * width;
  float *gates = a->gates + GATES * at, *cells = a->cells + at, *out = a->out + at;
  if (t->slots[slot].rows_left > 1) {
    fetch_row(from_input + t->step * GATES * width, GATES * width);
    fetch_row(a->gates + GATES * state_at(t, row + t->step), GATES * width);
  }
  EACH_VECTOR(c, n, 0, width, {
    vec sums[GATES];
    for (int g = 0; g < GATES; g++)
      sums[g] = load(from_input + g * width + c, n) + load(from_state + g * width + c, n);
    const vec input = sigmoid(sums[0]), forget = sigmoid(sums[1]), candidate = hyperbolic_tangent(sums[2]),
              output = sigmoid(sums[3]);
    const vec new_cell = multiply_add(forget, load(cell + c, n), input * candidate);
    const vec new_hidden = output * hyperbolic_tangent(new_cell);
    store(gates + c, input, n);
    store(gates + width + c, forget, n);
    store(gates + 2 * width + c, candidate, n);
    store(gates + 3 * width + c, output, n);
    store(cell + c, new_cell, n);
    store(cells + c, new_cell, n);
    store(hidden + c, new_hidden, n);
    store(out + c, new_hidden, n);
  });
}

INLINE void advance_slot(lstm_task *t, int64_t slot) {
  t->slots[slot].row += t->step;
  t->slots[slot].rows_left--;
}

static void lstm_forward_task(const void *context, int64_t task) {
  const lstm_job *job = context;
  const lstm_args *a = job->args;
  const int64_t width = a->in.width;
  lstm_task t = lstm_task_of(job, task);
  t.start_hidden = a->in.first_hidden, t.start_cell = a->in.first_cell;
  t.end_hidden = a->last_hidden, t.end_cell = a->last_cell;
  while (refill_slots(&t)) {
    multiply_block(t.room->gates, GATES * width, 0, (strided){t.room->hidden, width, 1},
                   packed_weights(job, t.direction), t.live, width, GATES * width);
    for (int64_t slot = 0; slot < t.live; slot++) {
      lstm_row(a, &t, slot);
      advance_slot(&t, slot);
    }
  }
}

static void lstm(pool *p, const lstm_args *a) {
  const lstm_inputs *in = &a->in;
  run_lstm(p, a, in, 0, lstm_forward_task);
  clear_padding(a->out, in->offsets[in->sequences], in->rows, in->directions * in->width);
}

static void lstm_grad_row(const lstm_grad_args *a, const lstm_task *t, int64_t slot) {
  const lstm_slot s = t->slots[slot];
  const int64_t width = t->in.width, at = state_at(t, s.row);
  // The row that is visited next is the one that the forward pass came from.
  const int is_first = s.rows_left == 1;
  const int64_t before = state_at(t, is_first ? s.sequence : s.row + t->step);
  const float *old_cells = is_first ? t->in.first_cell : a->cells, *dy = a->dy, *cells = a->cells + at;
  const float *gates = a->gates + GATES * at, *carried = t->room->hidden + slot * width;
  float *dcells = t->room->cell + slot * width, *dgates = t->room->gates + slot * GATES * width;
  float *dfrom_input = a->dfrom_input[t->direction] + s.row * GATES * width;
  if (!is_first) {
    fetch_row(a->gates + GATES * before, GATES * width);
    fetch_row(dfrom_input + t->step * GATES * width, GATES * width);
    if (dy) fetch_row(dy + before, width);
  }
  EACH_VECTOR(c, n, 0, width, {
    const vec input = load(gates + c, n), forget = load(gates + width + c, n);
    const vec candidate = load(gates + 2 * width + c, n), output = load(gates + 3 * width + c, n);
    const vec squashed = hyperbolic_tangent(load(cells + c, n));
    const vec dhidden = load(carried + c, n) + load_optional(dy, at + c, n);
    const vec dcell = load(dcells + c, n) + dhidden * output * slope(squashed, ACTIVATION_TANH);
    vec dsums[GATES];
    dsums[0] = dcell * candidate * input * (1.0f - input);
    dsums[1] = dcell * load_optional(old_cells, before + c, n) * forget * (1.0f - forget);
    dsums[2] = dcell * input * slope(candidate, ACTIVATION_TANH);
    dsums[3] = dhidden * squashed * output * (1.0f - output);
    for (int g = 0; g < GATES; g++) {
      store(dgates + g * width + c, dsums[g], n);
      store(dfrom_input + g * width + c, dsums[g], n);
    }
    store(dcells + c, dcell * forget, n);
  });
  copy_state(a->previous[t->direction], s.row * width, is_first ? t->in.first_hidden : a->out, before, width);
}

static void lstm_backward_task(const void *context, int64_t task) {
  const lstm_job *job = context;
  const lstm_grad_args *a = job->args;
  const int64_t width = a->in.width;
  lstm_task t = lstm_task_of(job, task);
  t.start_hidden = a->dlast_hidden, t.start_cell = a->dlast_cell;
  t.end_hidden = a->dfirst_hidden, t.end_cell = a->dfirst_cell;
  while (refill_slots(&t)) {
    for (int64_t slot = 0; slot < t.live; slot++) {
      lstm_grad_row(a, &t, slot);
      advance_slot(&t, slot);
    }
    multiply_block(t.room->hidden, width, 0, (strided){t.room->gates, GATES * width, 1},
                   packed_weights(job, t.direction), t.live, GATES * width, width);
  }
}

static void lstm_grad(pool *p, const lstm_grad_args *a) {
  const lstm_inputs *in = &a->in;
  run_lstm(p, a, in, 1, lstm_backward_task);
  for (int64_t direction = 0; direction < in->directions; direction++) {
    clear_padding(a->dfrom_input[direction], in->offsets[in->sequences], in->rows, GATES * in->width);
    clear_padding(a->previous[direction], in->offsets[in->sequences], in->rows, in->width);
  }
}
