//! Meshes from OBJ files.

use std::path::Path;

use bytemuck::{Pod, Zeroable};
use glslc_rs::{VertexBuffer, VertexFormat};
use rustc_hash::FxHashMap;

use super::obj::{FaceVertex, Geometry};
use super::origin::Origin;
use crate::failure::{CommandResult, Failure};

#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Vertex {
    position: [f32; 3],
    texcoord: [f32; 2],
    normal: [f32; 3],
}

/// The names that a vertex shader may have for a part of a vertex, where the part starts, and its format.
pub const ATTRIBUTES: [([&str; 2], usize, VertexFormat); 3] = [
    (["position", "gl_Vertex"], std::mem::offset_of!(Vertex, position), VertexFormat::floats(3)),
    (["texcoord", "gl_MultiTexCoord0"], std::mem::offset_of!(Vertex, texcoord), VertexFormat::floats(2)),
    (["normal", "gl_Normal"], std::mem::offset_of!(Vertex, normal), VertexFormat::floats(3)),
];

#[derive(Default)]
pub struct Mesh {
    vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
}

impl Mesh {
    /// One triangle that covers the target, with texture coordinates from 0 to 1 across it.
    pub fn covering() -> Self {
        let vertex = |[s, t]: [f32; 2]| Vertex {
            position: [2.0 * s - 1.0, 2.0 * t - 1.0, 0.0],
            texcoord: [s, t],
            normal: [0.0, 0.0, 1.0],
        };
        Self { vertices: [[0.0, 0.0], [2.0, 0.0], [0.0, 2.0]].map(vertex).into(), indices: vec![0, 1, 2] }
    }

    /// Takes the faces of all objects, and ignores materials.
    pub fn read(path: &Path, origin: Origin) -> CommandResult<Self> {
        let bytes = std::fs::read(path).map_err(|error| Failure::file("read", path, error))?;
        let text = encoding_rs::UTF_8.decode(&bytes).0;
        let mut geometry = Geometry::parse(&text).map_err(|error| Failure::file("read", path, error))?;
        let mut triangles = Vec::new();
        for face in geometry.faces() {
            triangulate_face(face, &geometry.positions, &mut triangles);
        }
        if triangles.is_empty() {
            return Err(Failure::file("read", path, "it has no faces; is it an OBJ file?"));
        }
        // An OBJ file's texture coordinates start at the bottom of the image.
        if origin == Origin::UpperLeft {
            for [_, t] in &mut geometry.texcoords {
                *t = 1.0 - *t;
            }
        }
        Ok(Self::from_triangles(&triangles, &geometry))
    }

    fn from_triangles(triangles: &[[FaceVertex; 3]], geometry: &Geometry) -> Self {
        let smooth_normals = compute_smooth_normals(&geometry.positions, triangles);
        let mut mesh = Self::default();
        let mut vertex_indices = FxHashMap::default();
        for &vertex in triangles.as_flattened() {
            let index = *vertex_indices.entry(vertex).or_insert_with(|| {
                let position = vertex.position as usize;
                mesh.vertices.push(Vertex {
                    position: geometry.positions[position],
                    texcoord: vertex.texcoord.map_or([0.0; 2], |index| geometry.texcoords[index as usize]),
                    normal: vertex.normal.map_or(smooth_normals[position], |index| geometry.normals[index as usize]),
                });
                mesh.vertices.len() as u32 - 1
            });
            mesh.indices.push(index);
        }
        mesh
    }

    /// The part of each vertex that starts at this offset.
    pub fn buffer(&self, offset: usize) -> VertexBuffer<'_> {
        let whole = VertexBuffer::new(&self.vertices);
        VertexBuffer { bytes: &whole.bytes[offset..], ..whole }
    }
}

/// The normal of a triangle, whose length is twice its area.
fn compute_normal(triangle: [FaceVertex; 3], positions: &[[f32; 3]]) -> [f32; 3] {
    let [a, b, c] = triangle.map(|vertex| positions[vertex.position as usize]);
    [(1, 2), (2, 0), (0, 1)].map(|(u, v)| (b[u] - a[u]) * (c[v] - a[v]) - (b[v] - a[v]) * (c[u] - a[u]))
}

fn dot(left: [f32; 3], right: [f32; 3]) -> f32 {
    left[0] * right[0] + left[1] * right[1] + left[2] * right[2]
}

/// Appends a fan, or the result of ear clipping if the fan would fold over itself, as it may in a concave face.
fn triangulate_face(face: &[FaceVertex], positions: &[[f32; 3]], triangles: &mut Vec<[FaceVertex; 3]>) {
    let fan = (2..face.len()).map(|index| [face[0], face[index - 1], face[index]]);
    let fan_normals = fan.clone().map(|triangle| compute_normal(triangle, positions));
    let face_normal = fan_normals.clone().fold([0.0; 3], |sum, normal| [0, 1, 2].map(|axis| sum[axis] + normal[axis]));
    if !fan_normals.clone().any(|normal| dot(normal, face_normal) < 0.0) {
        return triangles.extend(fan);
    }
    let outline: Vec<[f64; 3]> = face.iter().map(|vertex| positions[vertex.position as usize].map(f64::from)).collect();
    let mut projected = Vec::new();
    if !earcut::utils3d::project3d_to_2d(&outline, outline.len(), &mut projected) {
        return triangles.extend(fan);
    }
    let mut indices: Vec<usize> = Vec::new();
    earcut::Earcut::new().earcut(projected, &[], &mut indices);
    for triangle in indices.as_chunks::<3>().0 {
        let mut triangle = triangle.map(|index| face[index]);
        if dot(compute_normal(triangle, positions), face_normal) < 0.0 {
            triangle.reverse();
        }
        triangles.push(triangle);
    }
}

/// For each position, the mean normal of the triangles that have no normal there, weighted by their areas.
fn compute_smooth_normals(positions: &[[f32; 3]], triangles: &[[FaceVertex; 3]]) -> Vec<[f32; 3]> {
    let mut normals = vec![[0.0f32; 3]; positions.len()];
    for &triangle in triangles {
        let normal = compute_normal(triangle, positions);
        for vertex in triangle.iter().filter(|vertex| vertex.normal.is_none()) {
            let sum = &mut normals[vertex.position as usize];
            *sum = [0, 1, 2].map(|axis| sum[axis] + normal[axis]);
        }
    }
    for normal in &mut normals {
        let length = normal[0].hypot(normal[1]).hypot(normal[2]);
        *normal = if length > 0.0 { normal.map(|part| part / length) } else { [0.0, 0.0, 1.0] };
    }
    normals
}
