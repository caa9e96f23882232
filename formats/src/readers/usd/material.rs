//! What a material's network of shaders says about colour and about being seen.

use std::collections::HashMap;
use std::rc::Rc;

use glam::{DAffine2, DVec2};

use super::outline::Name;
use super::stage::{Prim, Stage};
use crate::context::Context;
use crate::error::Result;
use crate::readers::appearance::{self, Appearance, Mapping, TextureSlot};
use crate::scene::{Material, Role, Wrap};

/// Connections in a row. Real networks have a handful, and a cycle has no end.
const MOST_HOPS: usize = 16;
/// USD's preview surface first, then MaterialX.
const SURFACES: [&str; 3] = [
    "outputs:surface",
    "outputs:mtlx:surface",
    "outputs:realitykit:surface",
];
const COLORS: [&str; 3] = [
    "inputs:diffuseColor",
    "inputs:base_color",
    "inputs:baseColor",
];

#[derive(Clone, Default)]
pub(super) struct BoundMaterial {
    pub appearance: Appearance,
    /// The primvars that hold its texture coordinates, and its colours.
    pub uv_name: Option<Name>,
    pub color_name: Option<Name>,
}

#[derive(Default)]
pub(super) struct Materials {
    known: HashMap<Name, BoundMaterial>,
}

impl Materials {
    pub fn read(
        &mut self,
        stage: &mut Stage,
        path: Option<&Name>,
        cx: &mut Context,
    ) -> Result<BoundMaterial> {
        let Some(path) = path else {
            return Ok(BoundMaterial::default());
        };
        if !self.known.contains_key(path) {
            let mut network = Network {
                stage,
                cx,
                uv_names: Vec::new(),
            };
            self.known.insert(path.clone(), network.read(path)?);
        }
        Ok(self.known[path].clone())
    }
}

/// Where an input gets its value.
enum Source {
    Nowhere,
    /// An attribute of a prim.
    Value(Rc<Prim>, Name),
    Shader(Rc<Prim>),
}

struct Network<'s, 'c, 'x> {
    stage: &'s mut Stage,
    cx: &'c mut Context<'x>,
    /// By a mapping's `uv_set`.
    uv_names: Vec<Option<Name>>,
}

impl Network<'_, '_, '_> {
    fn read(&mut self, path: &str) -> Result<BoundMaterial> {
        let mut bound = BoundMaterial::default();
        let Some(material) = self.stage.prim(path, self.cx)? else {
            return Ok(bound);
        };
        let Source::Shader(surface) = self.first_source(&material, &SURFACES)? else {
            return Ok(bound);
        };
        let appearance = &mut bound.appearance;
        let color = self.first_source(&surface, &COLORS)?;
        appearance.color_texture = self.slot(&color)?;
        let rgb = self.factor(&color, appearance.color_texture.is_some())?;
        appearance.color = rgb.map(|[r, g, b]| [r, g, b, 1.0]);
        if let Source::Shader(reader) = &color {
            bound.color_name = self.primvar_name(reader)?;
        }

        let emission = self.source(&surface, "inputs:emissiveColor")?;
        appearance.emission_texture = self.slot(&emission)?;
        let unscaled = appearance.emission_texture.map_or([0.0; 3], |_| [1.0; 3]);
        appearance.emission = self
            .factor(&emission, appearance.emission_texture.is_some())?
            .unwrap_or(unscaled);

        let opacity = self.source(&surface, "inputs:opacity")?;
        let [threshold] = self.numbers(&surface, "inputs:opacityThreshold", [0.0])?;
        if let Source::Value(prim, name) = &opacity {
            appearance.role = match prim.array(name, self.cx)?.unwrap_or([1.0]) {
                [opacity] if opacity < threshold => Role::Invisible,
                _ if threshold > 0.0 => Role::Object,
                [opacity] => appearance::role_at_opacity(opacity),
            };
        } else if let Some(mask) = self.slot(&opacity)? {
            let is_own_alpha = appearance
                .color_texture
                .is_some_and(|c| c.texture == mask.texture);
            appearance.mask = Some(mask).filter(|_| !is_own_alpha);
            let cutoff = Some(threshold as f32).filter(|&cutoff| cutoff > 0.0);
            appearance.alpha_cutoff = cutoff.or(Material::BLEND_CUTOFF);
        }
        let uv_name = |mapping: Mapping| self.uv_names[mapping.uv_set].clone();
        bound.uv_name = appearance.mapping().and_then(uv_name);
        Ok(bound)
    }

    /// Follows connections, through the inputs and outputs of materials and node graphs.
    fn source(&mut self, prim: &Rc<Prim>, name: &str) -> Result<Source> {
        let (mut prim, mut name, mut source) = (prim.clone(), Name::from(name), Source::Nowhere);
        for _ in 0..MOST_HOPS {
            if prim.value(&name).is_some() {
                source = Source::Value(prim.clone(), name.clone());
            }
            let target = prim.target(&name, self.cx)?.unwrap_or_default();
            let (path, property) = target.split_once('.').unwrap_or_default();
            let Some(next) = self.stage.prim(path, self.cx)? else {
                break;
            };
            if next.type_name() == "Shader" && property.starts_with("outputs:") {
                return Ok(Source::Shader(next));
            }
            (prim, name) = (next, property.into());
        }
        Ok(source)
    }

    fn first_source(&mut self, prim: &Rc<Prim>, names: &[&str]) -> Result<Source> {
        for name in names {
            match self.source(prim, name)? {
                Source::Nowhere => {}
                source => return Ok(source),
            }
        }
        Ok(Source::Nowhere)
    }

    fn numbers<const N: usize>(
        &mut self,
        shader: &Rc<Prim>,
        input: &str,
        default: [f64; N],
    ) -> Result<[f64; N]> {
        match self.source(shader, input)? {
            Source::Value(prim, name) => Ok(prim.array(&name, self.cx)?.unwrap_or(default)),
            _ => Ok(default),
        }
    }

    fn word(&mut self, shader: &Rc<Prim>, inputs: &[&str]) -> Result<Option<Name>> {
        match self.first_source(shader, inputs)? {
            Source::Value(prim, name) => Ok(prim.words(&name, self.cx)?.pop()),
            _ => Ok(None),
        }
    }

    fn primvar_name(&mut self, reader: &Rc<Prim>) -> Result<Option<Name>> {
        self.word(reader, &["inputs:varname", "inputs:geomprop"])
    }

    /// A plain colour, or the one that a texture is multiplied by.
    fn factor(&mut self, source: &Source, is_textured: bool) -> Result<Option<[f32; 3]>> {
        let rgb = match (source, is_textured) {
            (Source::Value(prim, name), _) => prim.array(name, self.cx)?,
            (Source::Shader(shader), true) => {
                Some(self.numbers(shader, "inputs:scale", [1.0; 3])?).filter(|&s| s != [1.0; 3])
            }
            _ => None,
        };
        Ok(rgb.map(|rgb| rgb.map(|channel| channel as f32)))
    }

    fn slot(&mut self, source: &Source) -> Result<Option<TextureSlot>> {
        let Source::Shader(shader) = source else {
            return Ok(None);
        };
        let Source::Value(holder, name) = self.source(shader, "inputs:file")? else {
            return Ok(None);
        };
        let asset = holder.word(&name, self.cx)?;
        let Some((layer, _)) = holder.value(&name).filter(|_| !asset.is_empty()) else {
            return Ok(None);
        };
        let fetch = |cx: &mut Context| Ok(layer.location.fetch(&asset, false, cx)?.0);
        let Some(texture) = self.cx.texture(&layer.location.key(&asset), fetch) else {
            return Ok(None);
        };
        let mut wrap = |input| {
            self.word(shader, &[input])
                .map(|mode| match mode.as_deref() {
                    Some("clamp" | "black") => Wrap::Clamp,
                    Some("mirror") => Wrap::Mirror,
                    _ => Wrap::Repeat,
                })
        };
        Ok(Some(TextureSlot {
            texture,
            wrap: [wrap("inputs:wrapS")?, wrap("inputs:wrapT")?],
            mapping: self.mapping(shader)?,
        }))
    }

    fn mapping(&mut self, texture: &Rc<Prim>) -> Result<Mapping> {
        let (mut texture_from_uv, mut name) = (DAffine2::IDENTITY, None);
        let mut source = self.first_source(texture, &["inputs:st", "inputs:texcoord"])?;
        for _ in 0..MOST_HOPS {
            let Source::Shader(shader) = source else {
                break;
            };
            name = self.primvar_name(&shader)?;
            let [degrees] = self.numbers(&shader, "inputs:rotation", [0.0])?;
            texture_from_uv *= DAffine2::from_scale_angle_translation(
                DVec2::from(self.numbers(&shader, "inputs:scale", [1.0; 2])?),
                degrees.to_radians(),
                DVec2::from(self.numbers(&shader, "inputs:translation", [0.0; 2])?),
            );
            source = self.source(&shader, "inputs:in")?;
        }
        let known = self.uv_names.iter().position(|known| *known == name);
        let uv_set = known.unwrap_or(self.uv_names.len());
        self.uv_names.push(name);
        Ok(Mapping {
            uv_set,
            texture_from_uv,
        })
    }
}
