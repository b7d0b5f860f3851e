/* Steps through generated code with the trap flag. At each instruction the unwinder must recover the caller's state,
 * and the rules of CET must hold: indirect branches land on `endbr64`, and a return goes to where its call came from.
 */

#define _GNU_SOURCE /* NOLINT: for the names of the registers. */

#include <signal.h>
#include <ucontext.h>
#include <unwind.h>

#include "expected.h"
#include "stepped.h"

enum { SAVED_COUNT = 6 };
static const int SAVED_REGISTERS[SAVED_COUNT] = {REG_RBX, REG_RBP, REG_R12, REG_R13, REG_R14, REG_R15};
static const int DWARF_NUMBERS[SAVED_COUNT] = {3, 6, 12, 13, 14, 15};
static const unsigned char ENDBR64[] = {0xf3, 0x0f, 0x1e, 0xfa};

static stepped_draw draw;

/* The state at the entry of the running kernel. Outside kernels, `return_address` is zero. */
static struct { uintptr_t return_address, stack_pointer, saved[SAVED_COUNT]; } caller;
static const unsigned char *previous_instruction;
static unsigned step_count, call_count, indirect_count;

static _Unwind_Reason_Code check_frame(struct _Unwind_Context *frame, void *is_found) {
    if (_Unwind_GetIP(frame) != caller.return_address) {
        return _URC_NO_REASON;
    }
    EXPECT(_Unwind_GetCFA(frame) == caller.stack_pointer);
    for (int index = 0; index < SAVED_COUNT; index++) {
        EXPECT(_Unwind_GetGR(frame, DWARF_NUMBERS[index]) == caller.saved[index]);
    }
    *(bool *)is_found = true;
    return _URC_END_OF_STACK;
}

static bool is_indirect_branch(const unsigned char *instruction) {
    instruction += (instruction[0] & 0xf0) == 0x40; /* A REX prefix. */
    return instruction[0] == 0xff && ((instruction[1] & 0x38) == 0x10 || (instruction[1] & 0x38) == 0x20);
}

/* NOLINTBEGIN(performance-no-int-to-ptr): registers hold addresses. */
static void check_step(int signal_number, siginfo_t *info, void *context) {
    const greg_t *registers = ((ucontext_t *)context)->uc_mcontext.gregs;
    const uintptr_t address = (uintptr_t)registers[REG_RIP], stack_pointer = (uintptr_t)registers[REG_RSP];
    bool is_found = false;
    (void)signal_number, (void)info;
    if (address == (uintptr_t)draw.kernels->run || address == (uintptr_t)draw.kernels->prepare) {
        caller.return_address = *(const uintptr_t *)stack_pointer;
        caller.stack_pointer = stack_pointer + sizeof(uintptr_t);
        for (int index = 0; index < SAVED_COUNT; index++) {
            caller.saved[index] = (uintptr_t)registers[SAVED_REGISTERS[index]];
        }
        EXPECT(memcmp((const void *)address, ENDBR64, sizeof ENDBR64) == 0);
        call_count++;
    } else if (!caller.return_address) {
        return;
    } else if (stack_pointer >= caller.stack_pointer) {
        EXPECT(address == caller.return_address && stack_pointer == caller.stack_pointer);
        EXPECT(*previous_instruction == 0xc3);
        caller.return_address = 0;
        return;
    } else if (is_indirect_branch(previous_instruction)) {
        EXPECT(memcmp((const void *)address, ENDBR64, sizeof ENDBR64) == 0);
        indirect_count++;
    }
    _Unwind_Backtrace(check_frame, &is_found);
    EXPECT(is_found);
    previous_instruction = (const unsigned char *)address;
    step_count++;
}
/* NOLINTEND(performance-no-int-to-ptr) */

__attribute__((noinline)) static void toggle_trap_flag(void) { __asm__ volatile("pushfq; xorq $0x100, (%rsp); popfq"); }

static void fetch_zeros(const void *texels, uint32_t *rows, uint32_t lanes) {
    (void)texels;
    for (volatile uint32_t lane = 0; lane < lanes; lane++) {
        rows[lane] = 0;
    }
}

static glslc_aot_status run_stepwise(void) {
    static stepped_scratch scratch;
    toggle_trap_flag();
    glslc_aot_status status = stepped_prepare(&draw, &scratch);
    if (status == GLSLC_AOT_OK) {
        status = stepped_dispatch(&draw, &scratch, 1, 1, 1);
    }
    toggle_trap_flag();
    return status;
}

int main(void) {
    static uint32_t words[2];
    const struct sigaction action = {.sa_sigaction = check_step, .sa_flags = SA_SIGINFO};
    EXPECT(sigaction(SIGTRAP, &action, NULL) == 0 && stepped_init(&draw) == GLSLC_AOT_OK);
    draw.Words = (glslc_aot_buffer){words, sizeof words};
    draw.fetched = glslc_aot_texture_2d(words, 2, 1, 0);
    draw.fetched.callback = fetch_zeros;
    draw.cancel = &words[1];
    EXPECT(run_stepwise() == GLSLC_AOT_OK && words[0] == 5);
    draw.is_endless = 1;
    EXPECT(run_stepwise() == GLSLC_AOT_CANCELLED);
    /* Each run has a preamble, a start and a resumption; and branches indirectly to the callback and to resume. */
    EXPECT(call_count == 6 && indirect_count == 4 && step_count > 300);
    return 0;
}
