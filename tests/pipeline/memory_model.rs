//! Invocations that communicate through memory, and lanes that are inactive.

use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use glslc_rs::raster::{DrawCall, Rasterizer};
use glslc_rs::*;

use crate::{Canvas, compile, drawing_to, on_every_target};

/// Runs `work` with the block `Data`, and cancels it if it has not ended after `timeout`.
fn run_with_timeout(
    program: &Program,
    data: &[AtomicU32],
    timeout: Duration,
    work: impl FnOnce(&Draw) -> Result,
) -> Result {
    let cancel = &Cancel::new();
    let (sender, receiver) = std::sync::mpsc::channel();
    let mut bindings = program.bindings();
    bindings.set_storage_block("Data", data)?;
    bindings.set_cancel(cancel);
    std::thread::scope(|scope| {
        scope.spawn(move || receiver.recv_timeout(timeout).inspect_err(|_| cancel.cancel()));
        let result = work(&bindings.bind()?);
        let _ = sender.send(());
        result
    })
}

/// Far longer than any correct run takes.
const DEADLOCK_TIMEOUT: Duration = Duration::from_secs(20);

#[test]
fn a_loop_that_waits_on_coherent_memory_is_kept() {
    let blocks_and_loops = [
        ("coherent buffer Data { uint flag; };", "while (flag == 0u) {}"),
        ("buffer Data { volatile uint flag; };", "while (flag == 0u) {}"),
        ("volatile buffer Data { uvec2 flags[]; };", "do {} while (flags[gl_LocalInvocationIndex].x == 0u);"),
        ("buffer Data { uint flag; };", "while (flag == 0u) memoryBarrierBuffer();"),
    ];
    for (block, wait) in blocks_and_loops {
        let shader = format!("layout(local_size_x = 1) in; {block} void main() {{ {wait} }}");
        on_every_target(&[("comp", &shader)], &Pipeline::default(), |program| {
            let dispatch = |draw: &Draw| draw.dispatch(&mut Scratch::default(), [1; 3], 0..1);
            let result = run_with_timeout(program, share(&mut [0_u32; 2]), Duration::from_millis(5), dispatch);
            assert!(matches!(result, Err(Error::Cancelled)), "{wait}: {result:?}");
            run_with_timeout(program, share(&mut [1_u32; 2]), DEADLOCK_TIMEOUT, dispatch).unwrap();
        });
    }
}

#[test]
fn a_loop_that_waits_on_a_coherent_image_or_a_counter_is_kept() {
    let declarations_and_conditions = [
        ("layout(r32ui) coherent uniform uimage2D flags;", "imageLoad(flags, ivec2(0)).x == 0u"),
        ("layout(binding = 0) uniform atomic_uint count;", "atomicCounter(count) == 0u"),
    ];
    for (declaration, condition) in declarations_and_conditions {
        let shader = format!("layout(local_size_x = 1) in; {declaration} void main() {{ while ({condition}) {{}} }}");
        let program = compile(&[("comp", &shader)], &Options::default()).unwrap();
        let (mut texel, mut count, cancel) = ([0_u8; 4], [0_u32], Cancel::new());
        let image = Image::new(Format::R32Ui, Extent::D2 { width: 1, height: 1 }, &mut texel).unwrap();
        let mut bindings = program.bindings();
        match program.reflection().images.is_empty() {
            true => bindings.set_counters(0, share(&mut count)).unwrap(),
            false => bindings.set_image("flags", &image).unwrap(),
        }
        bindings.set_cancel(&cancel);
        let result = std::thread::scope(|scope| {
            scope.spawn(|| {
                std::thread::sleep(Duration::from_millis(100));
                cancel.cancel();
            });
            bindings.bind().unwrap().dispatch(&mut Scratch::default(), [1; 3], 0..1)
        });
        assert!(matches!(result, Err(Error::Cancelled)), "{condition}: {result:?}");
    }
}

#[test]
fn work_groups_that_wait_for_each_other_finish() {
    const GROUP_COUNT: u32 = 100;
    let look_back = "uint group = gl_WorkGroupID.x;
        while (data[0] != group) {}
        data[1] += group; memoryBarrier(); data[0] = group + 1u;";
    let lock = "while (atomicExchange(data[0], 1u) != 0u) {}
        data[1] += gl_WorkGroupID.x; memoryBarrier(); atomicExchange(data[0], 0u);";
    for (body, size) in [(look_back, 1), (look_back, 24), (lock, 1), (lock, 32)] {
        let shader = format!(
            "layout(local_size_x = {size}) in; coherent buffer Data {{ uint data[2]; }};
            void main() {{ if (gl_LocalInvocationIndex == 0u) {{ {body} }} }}"
        );
        on_every_target(&[("comp", &shader)], &Pipeline::default(), |program| {
            let data = [0, 0].map(AtomicU32::new);
            let dispatch = |draw: &Draw| Rasterizer::new(2).dispatch(draw, [GROUP_COUNT, 1, 1]);
            run_with_timeout(program, &data, DEADLOCK_TIMEOUT, dispatch).unwrap();
            assert_eq!(data[1].load(Ordering::Relaxed), (0..GROUP_COUNT).sum::<u32>());
        });
    }
}

#[test]
fn lanes_without_an_invocation_leave_a_compare_and_swap_loop() {
    let increment = "uint old; do old = count; while (atomicCompSwap(count, old, old + 1u) != old);";
    let block = "coherent buffer Data { uint count; };";
    let vertex = format!("{block} void main() {{ {increment} gl_Position = vec4(0); }}");
    on_every_target(&[("vert", &vertex)], &Pipeline::default(), |program| {
        let count = [AtomicU32::new(1)];
        let mut canvas = Canvas::new(Format::Rgba8, 1, 1, 0_u32);
        let draw = |draw: &Draw| Rasterizer::new(1).draw(draw, &mut canvas.framebuffer(), &DrawCall::new(0..3));
        run_with_timeout(program, &count, DEADLOCK_TIMEOUT, draw).unwrap();
        assert_eq!(count[0].load(Ordering::Relaxed), 1 + 3);
    });
    let fragment = format!("{block} out float o; void main() {{ {increment} o = dFdx(gl_FragCoord.x); }}");
    on_every_target(&[("frag", &fragment)], &drawing_to(Format::R32F), |program| {
        let count = [AtomicU32::new(1)];
        let mut canvas = Canvas::new(Format::R32F, 3, 3, 0.0_f32);
        let fill = |draw: &Draw| draw.fill(&mut Scratch::default(), &mut canvas.framebuffer());
        run_with_timeout(program, &count, DEADLOCK_TIMEOUT, fill).unwrap();
        assert_eq!((count[0].load(Ordering::Relaxed), canvas.colors), (1 + 9, vec![1.0; 9]));
    });
}

#[cfg(feature = "disassemble")]
#[test]
fn only_a_barrier_that_other_work_groups_observe_is_a_fence() {
    for (barrier, is_fence) in [("memoryBarrier", true), ("memoryBarrierImage", true), ("memoryBarrierShared", false)] {
        let text = &format!(
            "#version 450\nlayout(local_size_x = 1) in; buffer Data {{ uint a, b, c; }};
            void main() {{ a = 1u; {barrier}(); c = b; }}"
        );
        let options = Options { target: Target::Avx2, ..Options::default() };
        let listing = emit(Level::Assembly, &[Source { name: "fence.comp", text }], &options, &NoIncludes).unwrap();
        assert_eq!(listing.text.contains("lock "), is_fence, "{barrier}");
    }
}

#[test]
fn a_derivative_of_inactive_lanes_is_the_same_on_every_target_and_thread_count() {
    let bodies = [
        "if (pixel % 5 == 0) return; float table[50]; table[index] = float(pixel); o = fwidth(table[index]);",
        "if (pixel % 3 == 0) discard; float x = 0.0; while (x < float(pixel % 23)) x++; o = dFdx(x) + dFdy(x);",
    ];
    for body in bodies {
        let shader = format!(
            "uniform int index = 2; out float o;
            void main() {{ int pixel = int(gl_FragCoord.x) + 7 * int(gl_FragCoord.y); {body} }}"
        );
        let mut expected = None;
        on_every_target(&[("frag", &shader)], &drawing_to(Format::R32F), |program| {
            for thread_count in [1, 3] {
                let mut canvas = Canvas::new(Format::R32F, 40, 40, 0.0_f32);
                let mut bindings = program.bindings();
                Rasterizer::new(thread_count).fill(&bindings.bind().unwrap(), &mut canvas.framebuffer()).unwrap();
                assert!(*expected.get_or_insert_with(|| canvas.clone()) == canvas, "{body}");
            }
        });
    }
}

#[test]
fn a_derivative_in_a_branch_sees_an_array_from_outside_it() {
    let shader = "uniform int index = 2; out float o;
        void main() {
            float table[50];
            table[index] = 3.0 * gl_FragCoord.x;
            o = 3.0;
            if (int(gl_FragCoord.x) % 3 == 0) o = dFdx(table[index]);
        }";
    on_every_target(&[("frag", shader)], &drawing_to(Format::R32F), |program| {
        let mut canvas = Canvas::new(Format::R32F, 12, 2, 0.0_f32);
        program.bindings().bind().unwrap().fill(&mut Scratch::default(), &mut canvas.framebuffer()).unwrap();
        assert_eq!(canvas.colors, [3.0; 24]);
    });
}
