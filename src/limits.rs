//! The limits on input. Each is far above real use, and input that exceeds one is rejected with a message that names it.

/// Bytes of source in one compilation, includes counted each time they are read.
pub const MAX_SOURCE_BYTES: usize = 16 << 20;
/// Tokens in one file, before and after preprocessing.
pub const MAX_TOKENS: usize = 4_000_000;
/// Levels of statements, expressions and structs inside one another. An `else if` chain and a run of
/// left-associative operators each count as one level.
pub const MAX_NESTING: usize = 256;
/// Operators in one run such as `a + b * c - d`.
pub const MAX_OPERATORS_IN_EXPRESSION: usize = 100_000;
/// Tokens that macro expansion may produce or copy in one compilation.
pub const MAX_EXPANDED_TOKENS: usize = 8_000_000;
/// Macro calls inside the arguments of macro calls.
pub const MAX_MACRO_NESTING: usize = 128;
/// Bytes in one identifier or number.
pub const MAX_TOKEN_BYTES: usize = 65_536;
/// Files that include one another.
pub const MAX_INCLUDE_DEPTH: usize = 64;
/// `#include` directives followed in one compilation.
pub const MAX_INCLUDES: usize = 10_000;
/// Diagnostics reported for one compilation.
pub const MAX_DIAGNOSTICS: usize = 1000;
/// Syntax errors repaired in one file.
pub const MAX_SYNTAX_ERRORS: usize = 500;
/// Tokens read again after repairs, which stops a huge function full of errors sooner.
pub const MAX_REPARSED_TOKENS: usize = 20_000_000;
/// Levels of calls, statements and expressions inside one another, once calls are inlined.
pub const MAX_INLINED_DEPTH: usize = 600;
/// SSA instructions in one stage, once calls are inlined and loops unrolled.
pub const MAX_INLINED_SIZE: usize = 1_000_000;
/// Steps of the work to get there, since what folds away takes time too.
pub const MAX_INLINING_WORK: usize = 8 * MAX_INLINED_SIZE;
/// Bytes of large arrays that one invocation holds.
pub const MAX_PRIVATE_BYTES: usize = 1 << 20;
/// Bytes of the variables that a work group shares.
pub const MAX_SHARED_BYTES: usize = 16 << 20;
/// Bytes of a program's uniforms outside blocks, with the descriptors of its textures and buffers.
pub const MAX_CONTEXT_BYTES: usize = 64 << 20;
/// Bytes of the list of a program's uniforms, textures, blocks and their members, in which arrays of all but numbers are
/// written out.
pub const MAX_REFLECTION_BYTES: usize = 64 << 20;
/// Bytes in one buffer or surface.
pub const MAX_BUFFER_BYTES: usize = (1 << 31) - (1 << 20);
/// Pixels along one side of a framebuffer.
pub const MAX_FRAMEBUFFER_SIZE: u32 = 16384;
/// Levels of arrays and structs in one type.
pub const MAX_TYPE_NESTING: usize = 64;
/// Members of one struct or block, with those of the structs inside it.
pub const MAX_TYPE_MEMBERS: usize = 1 << 16;
/// Locations that one input or output takes.
pub const MAX_INTERFACE_LOCATIONS: u32 = 1024;
/// Locations that all the inputs of a stage take, or all its outputs.
pub const MAX_STAGE_LOCATIONS: u32 = 16_384;
/// Scalar components in two arrays or structs whose comparison is a constant expression.
pub const MAX_COMPARED_COMPONENTS: usize = 1024;
/// Scalar components in one type.
pub const MAX_TYPE_COMPONENTS: usize = 1 << 27;
/// Scalar components in one variable that is not in a storage buffer.
pub const MAX_VARIABLE_COMPONENTS: usize = 1 << 20;
/// Scalar components in all the constants of one stage.
pub const MAX_CONSTANT_COMPONENTS: usize = 1 << 24;
/// Functions of one name in one file.
pub const MAX_OVERLOADS: usize = 1024;
/// Bytes in one message to the language server.
#[cfg(feature = "lsp")]
pub const MAX_MESSAGE_BYTES: usize = 256 << 20;
