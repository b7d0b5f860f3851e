//! The codes of everything after parsing: E0300 and up, and W0300 and up.

super::code::codes! {}
