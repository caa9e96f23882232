//! Where view embeddings are kept between runs.

use crate::StoreError;

/// Names one embedding: equal keys mean equal embeddings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct ViewKey<'a> {
    /// The model, its precision and the render settings.
    pub pipeline: &'a str,
    /// [`Mesh::fingerprint`](crate::Mesh::fingerprint): everything of the mesh that is drawn.
    pub shape: &'a [u8; 32],
    /// The direction from which the mesh is seen, and which way is up.
    pub view: &'a str,
}

impl<'a> ViewKey<'a> {
    /// A key from its three fields.
    pub fn new(pipeline: &'a str, shape: &'a [u8; 32], view: &'a str) -> Self {
        Self {
            pipeline,
            shape,
            view,
        }
    }
}

/// Keeps view embeddings, so that no view is embedded twice. Any number of threads call it.
///
/// A few short vectors, which say in what order to look at a shape, are kept the same way.
pub trait ViewStore: Send + Sync {
    /// The embedding last saved under `key`, to the bit.
    fn load(&self, key: ViewKey<'_>) -> Result<Option<Vec<f32>>, StoreError>;

    /// Keeps an embedding.
    fn save(&self, key: ViewKey<'_>, embedding: &[f32]) -> Result<(), StoreError>;
}
