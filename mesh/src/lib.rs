//! Reads 3D files into checked triangle meshes.
