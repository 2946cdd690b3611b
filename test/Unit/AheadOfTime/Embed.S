// Puts the file PATH between the symbols NAMEBegin and NAMEEnd.
#define JOIN(first, second) first##second
#define SYMBOL(name, suffix) JOIN(name, suffix)

  .section .rodata
  .globl SYMBOL(NAME, Begin), SYMBOL(NAME, End)
SYMBOL(NAME, Begin):
  .incbin PATH
SYMBOL(NAME, End):

  .section .note.GNU-stack, "", %progbits
