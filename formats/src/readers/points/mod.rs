//! Readers of point clouds. PLY, which may also hold faces, has its own folder.

mod columns;
mod fields;
pub(super) mod las;
mod las_header;
mod laz;
mod lzf;
pub(super) mod npy;
pub(super) mod pcd;
pub(super) mod xyz;
