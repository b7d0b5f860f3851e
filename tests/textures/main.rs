//! Sampling and images on every target, against a plain model of OpenGL's rules.

mod derivatives;
mod filtering;
mod formats;
#[path = "../common/guarded.rs"]
mod guarded;
mod harness;
mod images;
mod mipmaps;
mod model;
mod safety;
mod setup;
