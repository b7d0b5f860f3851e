//! Gives OpenGL's uniform locations to the uniforms, samplers and images that state none (GLSL 4.60 §4.4.3).

use crate::language::Stage;
use crate::runtime::reflection::Reflection;

/// One uniform's claim on a space of locations.
struct Request<'a> {
    location: &'a mut Option<u32>,
    count: u32,
}

pub fn assign_uniform_locations(reflection: &mut Reflection) {
    let mut requests = Vec::new();
    // The subroutine uniforms of each stage have their own space.
    let mut subroutine_requests: [Vec<Request>; Stage::ALL.len()] = Default::default();
    for info in reflection.uniforms.iter_mut().filter(|info| !info.name.starts_with("gl_")) {
        let request = Request { location: &mut info.location, count: info.length.unwrap_or(1) };
        match info.subroutine_of {
            Some(stage) => subroutine_requests[stage as usize].push(request),
            None => requests.push(request),
        }
    }
    for info in reflection.samplers.iter_mut().chain(&mut reflection.images) {
        requests.push(Request { location: &mut info.location, count: 1 });
    }
    assign_locations(requests);
    subroutine_requests.into_iter().for_each(assign_locations);
}

/// Takes locations in ascending order, around the stated ones. The linker has checked that those do not overlap.
fn assign_locations(requests: Vec<Request>) {
    let mut stated: Vec<(u32, u32)> =
        requests.iter().filter_map(|request| request.location.map(|start| (start, request.count))).collect();
    stated.sort_unstable();
    let mut stated = stated.into_iter().peekable();
    let mut next = 0u32;
    for request in requests.into_iter().filter(|request| request.location.is_none()) {
        while let Some((start, count)) = stated.next_if(|&(start, _)| start < next.saturating_add(request.count)) {
            next = next.max(start.saturating_add(count));
        }
        *request.location = Some(next);
        next = next.saturating_add(request.count);
    }
}
