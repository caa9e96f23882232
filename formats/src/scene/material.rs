//! How triangles look, and what the file says that they are.

/// What a file says that some triangles are. A reader only reports it, and leaves nothing out.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    /// Nothing special.
    #[default]
    Object,
    /// Fully transparent, or hidden.
    Invisible,
    /// Seen, but also seen through.
    Glass,
    /// The shape that a game's physics uses in place of the object.
    Collider,
    /// Any level of detail but the finest.
    CoarseDetail,
    /// In a slicer's project, but not to be printed.
    SwitchedOff,
    /// On the build plate of this number, which is not the one to draw.
    OtherPlate(u32),
}

impl Role {
    /// The role of something that lies in a group with the role `outer`.
    pub(crate) fn within(self, outer: Self) -> Self {
        match (self, outer) {
            (Self::Object, _) => outer,
            (_, Self::Object | Self::Glass) => self,
            _ => outer,
        }
    }
}

/// How triangles look. Their colour is vertex colour × `base_color` × texture.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Material {
    /// Linear RGBA, or `None` where the file gives no colour.
    pub base_color: Option<[f32; 4]>,
    /// An index into [`Scene::textures`](super::Scene::textures).
    pub texture: Option<usize>,
    /// Texture alpha below this value cuts a hole.
    pub alpha_cutoff: Option<f32>,
    /// What lies beyond the texture's edges, across and down.
    pub wrap: [Wrap; 2],
    /// That of the material, or else of the node that uses it.
    pub role: Role,
}

impl Material {
    /// Views are opaque, so blended alpha cuts a hole only where next to nothing would be seen.
    pub(crate) const BLEND_CUTOFF: Option<f32> = Some(0.1);

    /// This material, in a group with the role `outer`.
    pub(crate) fn within(self, outer: Role) -> Self {
        let role = self.role.within(outer);
        Self { role, ..self }
    }
}

/// What a texture shows where a coordinate is below 0 or above 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat = 0,
    /// The colour at its edge.
    Clamp = 1,
    /// Its mirror image and itself, in turn.
    Mirror = 2,
}
