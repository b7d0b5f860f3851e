//! Parses the polygons of a Wavefront OBJ file. Statements other than `v`, `vt`, `vn` and `f` are skipped unread, since
//! exporters spell them in many ways.

use std::borrow::Cow;
use std::str::SplitAsciiWhitespace;

/// The zero-based indices of one vertex of a face.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct FaceVertex {
    pub position: u32,
    pub texcoord: Option<u32>,
    pub normal: Option<u32>,
}

/// Every index in it is in range.
#[derive(Default)]
pub struct Geometry {
    pub positions: Vec<[f32; 3]>,
    pub texcoords: Vec<[f32; 2]>,
    pub normals: Vec<[f32; 3]>,
    face_vertices: Vec<FaceVertex>,
    faces: Vec<Face>,
}

struct Face {
    line_number: usize,
    vertices: std::ops::Range<usize>,
}

#[derive(Debug, thiserror::Error)]
#[error("line {line_number}: {kind}")]
pub struct ObjError {
    line_number: usize,
    kind: ObjErrorKind,
}

#[derive(Debug, thiserror::Error)]
enum ObjErrorKind {
    #[error("`{0}` is not a vertex of a face, such as `1`, `1/2`, `1//3` or `1/2/3`")]
    InvalidFaceVertex(String),
    #[error("`{0}` is not a number, such as `-1.5`")]
    InvalidNumber(String),
    #[error("expected {expected} numbers, but found {found}")]
    MissingComponents { expected: usize, found: usize },
    #[error("the face uses `{keyword}` {number}, but the file has {count}")]
    IndexOutOfRange { keyword: &'static str, number: usize, count: usize },
    #[error("free-form surfaces are not supported; export polygons")]
    FreeFormSurface,
}

impl Geometry {
    pub fn parse(text: &str) -> Result<Self, ObjError> {
        let mut geometry = Self::default();
        let mut lines = text.lines().flat_map(|line| line.split('\r')).map(strip_comment).zip(1..);
        while let Some((line, line_number)) = lines.next() {
            let mut statement = Cow::Borrowed(line);
            // The name of a material or a group may end with a backslash too.
            let may_continue = matches!(line.split_ascii_whitespace().next(), Some("v" | "vt" | "vn" | "f"));
            while may_continue && statement.ends_with('\\') {
                let joined = statement.to_mut();
                joined.pop();
                joined.extend([" ", lines.next().map_or("", |(next, _)| next)]);
            }
            geometry.parse_statement(&statement, line_number).map_err(|kind| ObjError { line_number, kind })?;
        }
        geometry.check_indices()?;
        Ok(geometry)
    }

    pub fn faces(&self) -> impl Iterator<Item = &[FaceVertex]> {
        self.faces.iter().map(|face| &self.face_vertices[face.vertices.clone()])
    }

    fn parse_statement(&mut self, statement: &str, line_number: usize) -> Result<(), ObjErrorKind> {
        let mut words = statement.split_ascii_whitespace();
        match words.next() {
            Some("v") => self.positions.push(parse_components(words, 3)?),
            Some("vt") => self.texcoords.push(parse_components(words, 1)?),
            Some("vn") => self.normals.push(parse_components(words, 3)?),
            Some("f") => {
                let start = self.face_vertices.len();
                for word in words {
                    let vertex =
                        self.parse_face_vertex(word).ok_or_else(|| ObjErrorKind::InvalidFaceVertex(word.to_owned()))?;
                    self.face_vertices.push(vertex);
                }
                self.faces.push(Face { line_number, vertices: start..self.face_vertices.len() });
            }
            Some("surf") => return Err(ObjErrorKind::FreeFormSurface),
            _ => {}
        }
        Ok(())
    }

    fn parse_face_vertex(&self, word: &str) -> Option<FaceVertex> {
        let mut fields = word.splitn(3, '/');
        // The inner `None` is an absent index, which some exporters write as 0.
        let mut parse_index = |count: usize| match fields.next().unwrap_or_default() {
            "" | "0" => Some(None),
            field => {
                let index: i64 = field.parse().ok()?;
                u32::try_from(if index < 0 { count as i64 + index } else { index - 1 }).ok().map(Some)
            }
        };
        Some(FaceVertex {
            position: parse_index(self.positions.len())??,
            texcoord: parse_index(self.texcoords.len())?,
            normal: parse_index(self.normals.len())?,
        })
    }

    /// Runs last, because a face may come before its vertices.
    fn check_indices(&mut self) -> Result<(), ObjError> {
        for face in &self.faces {
            for vertex in &mut self.face_vertices[face.vertices.clone()] {
                // Some exporters write `1/1/1` even if the file has no `vt` or no `vn`.
                vertex.texcoord = vertex.texcoord.filter(|_| !self.texcoords.is_empty());
                vertex.normal = vertex.normal.filter(|_| !self.normals.is_empty());
                for (keyword, index, count) in [
                    ("v", Some(vertex.position), self.positions.len()),
                    ("vt", vertex.texcoord, self.texcoords.len()),
                    ("vn", vertex.normal, self.normals.len()),
                ] {
                    if let Some(number) = index.map(|index| index as usize + 1).filter(|&number| number > count) {
                        let kind = ObjErrorKind::IndexOutOfRange { keyword, number, count };
                        return Err(ObjError { line_number: face.line_number, kind });
                    }
                }
            }
        }
        Ok(())
    }
}

fn strip_comment(line: &str) -> &str {
    line.split_once('#').map_or(line, |(statement, _)| statement).trim_end()
}

/// Components after the first `required_count` default to zero. Extra ones, a weight or a colour, are ignored.
fn parse_components<const N: usize>(
    mut words: SplitAsciiWhitespace,
    required_count: usize,
) -> Result<[f32; N], ObjErrorKind> {
    let mut components = [0.0; N];
    for (index, component) in components.iter_mut().enumerate() {
        match words.next() {
            Some(word) => {
                // Microsoft's C library prints a NaN as `-nan(ind)`.
                let number = word.trim_end_matches("(ind)");
                *component = number.parse().map_err(|_| ObjErrorKind::InvalidNumber(word.to_owned()))?;
            }
            None if index < required_count => {
                return Err(ObjErrorKind::MissingComponents { expected: required_count, found: index });
            }
            None => break,
        }
    }
    Ok(components)
}
