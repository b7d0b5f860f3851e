//! Dispatches.

use glslc_rs::raster::Rasterizer;
use glslc_rs::*;

use crate::on_every_target;

fn dispatch(program: &Program, counts: [u32; 3], data: &mut [u32]) {
    let mut bindings = program.bindings();
    bindings.set_storage_block("Data", share(data)).unwrap();
    Rasterizer::new(3).dispatch(&bindings.bind().unwrap(), counts).unwrap();
}

#[test]
fn each_invocation_runs_once_and_knows_its_ids() {
    for [x, y, z] in [[1, 1, 1], [3, 5, 2], [64, 1, 1], [64, 2, 1], [8, 8, 1], [100, 1, 1], [16, 16, 4]] {
        for wait in ["", "barrier();"] {
            let shader = format!(
                "layout(local_size_x = {x}, local_size_y = {y}, local_size_z = {z}) in; layout(std430) buffer Data {{ uint data[]; }};
                void main() {{ {wait}
                    uvec3 size = gl_WorkGroupSize, all = size * gl_NumWorkGroups, at = gl_GlobalInvocationID, local = gl_LocalInvocationID;
                    bool agrees = at == gl_WorkGroupID * size + local && local == min(local, size - 1u)
                        && gl_LocalInvocationIndex == (local.z * size.y + local.y) * size.x + local.x;
                    atomicAdd(data[(at.z * all.y + at.y) * all.x + at.x], agrees ? 1u : 100u);
                }}"
            );
            on_every_target(&[("comp", &shader)], &Pipeline::default(), |program| {
                let count = (x * y * z * 7 * 2 * 3) as usize;
                let mut data = vec![0; count + 200];
                dispatch(program, [7, 2, 3], &mut data);
                dispatch(program, [7, 0, 3], &mut data);
                assert!(data[..count].iter().all(|&n| n == 1) && data[count..].iter().all(|&n| n == 0), "{x}x{y}x{z}");
            });
        }
    }
}

#[test]
fn barriers_in_a_loop_order_shared_memory() {
    for size in [2, 24, 200, 1024] {
        let shader = format!(
            "layout(local_size_x = {size}) in; layout(std430) buffer Data {{ uint data[]; }}; shared uint sums[{size}];
            void main() {{
                uint i = gl_LocalInvocationID.x;
                sums[i] += data[gl_GlobalInvocationID.x];
                for (uint step = 1u; step < {size}u; step *= 2u) {{
                    barrier();
                    uint before = i >= step ? sums[i - step] : 0u;
                    barrier();
                    sums[i] += before;
                }}
                data[gl_GlobalInvocationID.x] = sums[i];
            }}"
        );
        on_every_target(&[("comp", &shader)], &Pipeline::default(), |program| {
            let mut data: Vec<u32> = (0..5 * size).collect();
            dispatch(program, [5, 1, 1], &mut data);
            assert_eq!(data, (0..5 * size).map(|n| (n / size * size..=n).sum()).collect::<Vec<u32>>());
        });
    }
}

#[test]
fn an_endless_shader_can_be_cancelled_and_its_scratch_used_again() {
    let shader = "layout(local_size_x = 128) in; layout(std430) buffer Data { uint data[]; }; uniform bool endless;
        void main() { data[0] = 1u; barrier(); while (endless) { barrier(); } atomicAdd(data[1], 1u); }";
    on_every_target(&[("comp", shader)], &Pipeline::default(), |program| {
        let (cancel, mut data, mut scratch) = (Cancel::new(), [0u32; 2], Scratch::default());
        let (mut bindings, shared) = (program.bindings(), share(&mut data));
        bindings.set_storage_block("Data", shared).unwrap();
        bindings.set_cancel(&cancel);
        bindings.set("endless", true).unwrap();
        std::thread::scope(|scope| {
            scope.spawn(|| {
                while shared[0].load(std::sync::atomic::Ordering::Relaxed) == 0 {
                    std::thread::yield_now();
                }
                cancel.cancel();
            });
            assert!(matches!(bindings.bind().unwrap().dispatch(&mut scratch, [1; 3], 0..1), Err(Error::Cancelled)));
        });
        cancel.reset();
        bindings.set("endless", false).unwrap();
        bindings.bind().unwrap().dispatch(&mut scratch, [1; 3], 0..1).unwrap();
        assert!(matches!(bindings.bind().unwrap().dispatch(&mut scratch, [1; 3], 0..2), Err(Error::OutOfRange(_))));
        assert_eq!(data, [1, 128]);
    });
}

/// Each pattern of indices takes the plain vector access in some batches, and one access a lane in others.
#[test]
fn neighbouring_and_scattered_accesses_touch_only_their_own_words() {
    const COUNT: u32 = 192;
    type IndexFunction = fn(u32) -> u32;
    let patterns: [(&str, IndexFunction); 5] = [
        ("i", |i| i),
        ("i + 5u", |i| i + 5),
        ("i ^ 1u", |i| i ^ 1),
        ("i < 100u ? i : 291u - i", |i| if i < 100 { i } else { 291 - i }),
        ("i * 5u % 192u", |i| i * 5 % COUNT),
    ];
    for (index, get_index) in patterns {
        let shader = format!(
            "layout(local_size_x = {COUNT}) in; layout(std430) buffer Data {{ uint data[]; }}; shared uint words[200], total;
            void main() {{
                uint i = gl_LocalInvocationID.x, at = {index};
                if (i % 3u != 0u) words[at] = data[at];
                atomicMax(total, i);
                barrier();
                if (i % 4u != 0u) data[at] = words[at] + 1000u * words[i / 8u] + total;
            }}"
        );
        // The buffer ends within a batch, and what lies past it reads as zero and is not written.
        let before: Vec<u32> = (1..=256).collect();
        let (length, mut words, mut expected) = (187, [0; 200], before.clone());
        let inside = |skipped| (0..COUNT).filter(move |i| i % skipped != 0 && get_index(*i) < length);
        inside(3).for_each(|i| words[get_index(i) as usize] = before[get_index(i) as usize]);
        for (i, at) in inside(4).map(|i| (i as usize, get_index(i) as usize)) {
            expected[at] = words[at] + 1000 * words[i / 8] + COUNT - 1;
        }
        on_every_target(&[("comp", &shader)], &Pipeline::default(), |program| {
            let mut data = before.clone();
            dispatch(program, [1; 3], &mut data[..length as usize]);
            assert_eq!(data, expected, "{index}");
        });
    }
}
