//! What a draw call says.

use std::ops::Range;

use crate::{Clear, Rect};

/// Which triangles to draw, and where.
#[derive(Clone, Debug)]
pub struct DrawCall<'a> {
    pub topology: Topology,
    /// The vertices to draw or, with `indices`, which of those to use.
    pub vertices: Range<u32>,
    /// In a strip or a fan, `u32::MAX` starts a new one.
    pub indices: Option<&'a [u32]>,
    /// Added to each index.
    pub base_vertex: i32,
    /// The start is `gl_BaseInstance`; `gl_InstanceID` counts from zero.
    pub instances: Range<u32>,
    /// `gl_DrawID`.
    pub draw_id: u32,
    /// By default the whole framebuffer, with depths from 0 to 1.
    pub viewport: Option<Viewport>,
    /// Nothing is drawn outside it.
    pub scissor: Option<Rect>,
    pub cull: Cull,
    /// The order of a front face's vertices, with y pointing up or, in Vulkan GLSL, down.
    pub front: Winding,
    /// A bit for each element of `gl_ClipDistance` that clips. By default all do.
    pub clip_distances: u32,
    /// Clears the framebuffer's whole region first. That is faster than a call of its own, since each tile is cleared
    /// just before it is drawn.
    pub clear: Option<Clear>,
}

impl<'a> DrawCall<'a> {
    /// One instance of a list of triangles, without culling.
    pub fn new(vertices: Range<u32>) -> Self {
        Self {
            topology: Topology::List,
            vertices,
            indices: None,
            base_vertex: 0,
            instances: 0..1,
            draw_id: 0,
            viewport: None,
            scissor: None,
            cull: Cull::None,
            front: Winding::CounterClockwise,
            clip_distances: u32::MAX,
            clear: None,
        }
    }

    /// The same with three indices for each triangle.
    pub fn indexed(indices: &'a [u32]) -> Self {
        Self { indices: Some(indices), ..Self::new(0..indices.len().try_into().unwrap_or(u32::MAX)) }
    }
}

/// How vertices make triangles. Flat varyings come from each triangle's last vertex or, in Vulkan GLSL, its first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Topology {
    List,
    Strip,
    Fan,
}

/// Which faces are left out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cull {
    None,
    Front,
    Back,
}

/// The way that a triangle's vertices go round.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Winding {
    CounterClockwise,
    Clockwise,
}

/// Where clip space lands in the window, as with `glViewport` and `glDepthRange`. Clip space's z runs from -w to w or,
/// in Vulkan GLSL, from 0 to w.
///
/// For a target whose first row is the top of the image, give its height as `y` and a negative `height`. That turns
/// the winding round too.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub x: f32,
    pub y: f32,
    pub width: f32,
    pub height: f32,
    pub near: f32,
    pub far: f32,
}

impl From<Rect> for Viewport {
    fn from(Rect { x, y, width, height }: Rect) -> Self {
        Self { x: x as f32, y: y as f32, width: width as f32, height: height as f32, near: 0.0, far: 1.0 }
    }
}
