//! Draws views of a mesh with wgpu, without a window.
