// Runs under qemu, linked with the kernels of one program. Each request on stdin names a function
// and brings its frame, its box, the size of its workspace and its buffers; the answer is the frame
// and buffers as it left them.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

extern void (*const functions[])(uint64_t* frame, const int64_t* box, void* workspace, void* poll);

static _Bool never_stops(void* poll) { return !poll; }

struct Piece {
  uint64_t size;
  void* bytes;
};

static uint64_t read_word(void) {
  uint64_t word;
  if (fread(&word, sizeof word, 1, stdin) != 1) exit(0);
  return word;
}

static struct Piece read_piece(void) {
  const uint64_t size = read_word();
  const struct Piece piece = {size, aligned_alloc(64, size / 64 * 64 + 64)};
  if (fread(piece.bytes, 1, size, stdin) != size) exit(1);
  return piece;
}

static void give_back(struct Piece piece) {
  fwrite(piece.bytes, 1, piece.size, stdout);
  free(piece.bytes);
}

int main(void) {
  for (;;) {
    const uint64_t function = read_word();
    const struct Piece frame = read_piece();
    const struct Piece box = read_piece();
    void* const workspace = aligned_alloc(64, read_word());
    const uint64_t count = read_word();
    struct Piece buffers[count + 1];
    for (uint64_t k = 0; k < count; ++k) {
      const uint64_t slot = read_word();
      buffers[k] = read_piece();
      ((void**)frame.bytes)[slot] = buffers[k].bytes;
    }
    _Bool (*poll)(void*) = never_stops;
    functions[function](frame.bytes, box.bytes, workspace, &poll);
    free(workspace);
    free(box.bytes);
    give_back(frame);
    for (uint64_t k = 0; k < count; ++k) give_back(buffers[k]);
    fflush(stdout);
  }
}
