//! Checks and changes that look at whole modules: recursion, conflicting outputs, and linking.

mod link;
mod outputs;
mod recursion;

pub use link::{
    CaptureMode, FeedbackBuffer, LinkOptions, OutputLocation, OutputPart, SeparableStage, StageFiles,
    connect_separable, find_live_variables, link,
};
pub use outputs::check_fragment_outputs;
pub use recursion::check_recursion;
