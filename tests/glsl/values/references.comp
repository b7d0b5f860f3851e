#version 460
#include "check.glsl"

// Arrays of this length are in memory, and go by reference wherever a copy would behave the same.
const int N = 40;
struct Holder { int before; int items[N]; };
int global_items[N];

void fill(out int items[N], int start) { for (int i = 0; i < N; i++) items[i] = start + i; }
int read(int items[N], int index) { return items[index]; }
int read_nested(Holder holder, int index) { return read(holder.items, index) + holder.before; }
int read_after_global_write(int items[N], int index) { global_items[index] = -1; return items[index]; }
int read_after_own_write(int items[N], int index) { items[index] = -1; return items[index]; }
void increment(inout int items[N], int index) { if (index % 2 == 0) return; items[index]++; }
int increment_and_read(inout int first[N], int second[N], int index) { first[index]++; return second[index]; }
int increment_and_read_global(inout int items[N], int index) { items[index]++; return global_items[index]; }

int global_table[4] = int[](2, 3, 5, 7);
int changed_table[4] = int[](2, 3, 5, 7);
int read_local_table(int index) { int table[5] = int[](1, 4, 9, 16, 25); return table[index]; }
void clear_first(inout int table[4]) { table[0] = 0; }

void test() {
    int index = lane % N;
    Holder holder;
    holder.before = 1000;
    fill(holder.items, lane);
    CHECK(read_nested(holder, index) == 1000 + lane + index);
    CHECK(read_after_own_write(holder.items, index) == -1 && holder.items[index] == lane + index);
    increment(holder.items, index);
    CHECK(holder.items[index] == lane + index + index % 2);

    int items[N];
    fill(items, 0);
    CHECK(increment_and_read(items, items, index) == index);
    CHECK(items[index] == index + 1);

    fill(global_items, 10);
    CHECK(increment_and_read_global(global_items, index) == 10 + index);
    CHECK(read_after_global_write(global_items, index) == 11 + index);

    // A declaration that only some lanes reach leaves the others' arrays intact.
    for (int round = 0; round < 3; round++) {
        if (lane % 3 != round) continue;
        int fresh[N];
        CHECK(fresh[index] == 0);
        fresh[index] = read(items, index);
        CHECK(fresh[index] == index + 1);
    }

    CHECK(global_table[lane % 4] == ivec4(2, 3, 5, 7)[lane % 4]);
    CHECK(read_local_table(lane % 5) == (lane % 5 + 1) * (lane % 5 + 1));
    clear_first(changed_table);
    CHECK(changed_table[lane % 2] == 3 * (lane % 2));
}
