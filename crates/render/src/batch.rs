//! What the four primitives share: a pipeline, buffers that grow, and exactly one draw.

use bytemuck::Pod;
use glam::Vec2;
use wgpu::{BufferUsages, Device, Queue, VertexStepMode};

const COMMON: &str = include_str!("../../../shaders/common.wgsl");

/// A vertex or instance type, with the shader that reads it.
pub trait Primitive: Pod {
    const SHADER: &str;
    const ATTRIBUTES: &[wgpu::VertexAttribute];
    /// Instances are quads made from the vertex index; vertices are indexed triangles.
    const STEP: VertexStepMode = VertexStepMode::Vertex;
}

/// It starts with one primitive of no size, so that a frame's draws are the same whatever is in sight.
pub struct Mesh<P> {
    pub items: Vec<P>,
    indices: Vec<u32>,
    /// Each is a region, and the end of the indices or instances that lie within it.
    pieces: Vec<(Bounds, u32)>,
}

/// From a patch's origin: left, top, right and bottom.
pub type Bounds = [f32; 4];

pub const EVERYWHERE: Bounds = [f32::MIN, f32::MIN, f32::MAX, f32::MAX];

impl<P: Primitive> Default for Mesh<P> {
    fn default() -> Self {
        Self { items: vec![P::zeroed()], indices: vec![0; 3], pieces: Vec::new() }
    }
}

impl<P: Primitive> Mesh<P> {
    pub fn clear(&mut self) {
        self.items.truncate(1);
        self.indices.truncate(3);
        self.pieces.clear();
        self.close_piece(EVERYWHERE);
    }

    /// Says where all that was added since the last piece lies.
    pub fn close_piece(&mut self, bounds: Bounds) {
        let end = if P::STEP == VertexStepMode::Vertex { self.indices.len() } else { self.items.len() } as u32;
        if self.pieces.last().is_none_or(|last| last.1 < end) {
            self.pieces.push((bounds, end));
        }
    }

    /// Adds two vertices, and if `joined` the quad between them and the last two.
    pub fn rung(&mut self, pair: [P; 2], joined: bool) {
        let at = self.items.len() as u32;
        if joined {
            self.indices.extend_from_slice(&[at - 2, at - 1, at, at, at - 1, at + 1]);
        }
        self.items.extend_from_slice(&pair);
    }

    /// `corner` gets 0 or 1 for each axis.
    pub fn quad(&mut self, corner: impl Fn(Vec2) -> P) {
        self.rung([corner(Vec2::ZERO), corner(Vec2::X)], false);
        self.rung([corner(Vec2::Y), corner(Vec2::ONE)], true);
    }
}

pub struct Batch {
    pipeline: wgpu::RenderPipeline,
    step: VertexStepMode,
    items: wgpu::Buffer,
    indices: wgpu::Buffer,
    /// Instances, or indices.
    count: u32,
    /// The runs of them that are drawn, and their bytes.
    runs: Vec<[u32; 2]>,
    chosen: Vec<u8>,
}

impl Batch {
    pub fn new<P: Primitive>(device: &Device, layout: &wgpu::PipelineLayout, format: wgpu::TextureFormat) -> Self {
        let source = wgpu::ShaderSource::Wgsl([COMMON, P::SHADER].concat().into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let buffer_layout = wgpu::VertexBufferLayout {
            array_stride: size_of::<P>() as u64,
            step_mode: P::STEP,
            attributes: P::ATTRIBUTES,
        };
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let topology = match P::STEP {
            VertexStepMode::Vertex => wgpu::PrimitiveTopology::TriangleList,
            VertexStepMode::Instance => wgpu::PrimitiveTopology::TriangleStrip,
        };
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("vertex"),
                compilation_options: Default::default(),
                buffers: &[Some(buffer_layout)],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some("fragment"),
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState { format, blend, write_mask: wgpu::ColorWrites::ALL })],
            }),
            primitive: wgpu::PrimitiveState { topology, ..Default::default() },
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let [items, indices] = [BufferUsages::VERTEX, BufferUsages::INDEX].map(|usage| buffer(device, 256, usage));
        Self { pipeline, step: P::STEP, items, indices, count: 0, runs: Vec::new(), chosen: Vec::new() }
    }

    /// Nothing of it is drawn until it has been culled.
    pub fn upload<P: Primitive>(&mut self, device: &Device, queue: &Queue, mesh: &Mesh<P>) {
        self.runs.clear();
        if self.step == VertexStepMode::Vertex {
            write(device, queue, &mut self.items, bytemuck::cast_slice(&mesh.items));
        }
    }

    /// Keeps to the pieces that a region touches. A software rasteriser pays for triangles that are out of sight too.
    pub fn cull<P: Primitive>(&mut self, device: &Device, queue: &Queue, mesh: &Mesh<P>, region: Bounds) {
        let (held, all, size) = match self.step {
            VertexStepMode::Vertex => (&mut self.indices, bytemuck::cast_slice(&mesh.indices), size_of::<u32>()),
            VertexStepMode::Instance => (&mut self.items, bytemuck::cast_slice::<_, u8>(&mesh.items), size_of::<P>()),
        };
        let runs = runs_within(&mesh.pieces, region);
        if runs != self.runs {
            self.chosen.clear();
            runs.iter().for_each(|&[start, end]| {
                self.chosen.extend_from_slice(&all[start as usize * size..end as usize * size])
            });
            write(device, queue, held, &self.chosen);
            (self.count, self.runs) = ((self.chosen.len() / size) as u32, runs);
        }
    }

    /// `layers` is how many times over an indexed mesh is drawn, within the one call.
    pub fn draw(&self, pass: &mut wgpu::RenderPass, layers: u32) {
        pass.set_pipeline(&self.pipeline);
        pass.set_vertex_buffer(0, self.items.slice(..));
        if self.step == VertexStepMode::Instance {
            return pass.draw(0..4, 0..self.count);
        }
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        pass.draw_indexed(0..self.count, 0, 0..layers);
    }
}

fn runs_within(pieces: &[(Bounds, u32)], [left, top, right, bottom]: Bounds) -> Vec<[u32; 2]> {
    let (mut runs, mut start) = (Vec::<[u32; 2]>::new(), 0);
    for &(bounds, end) in pieces {
        if bounds[0] <= right && bounds[1] <= bottom && bounds[2] >= left && bounds[3] >= top {
            match runs.last_mut().filter(|run| run[1] == start) {
                Some(run) => run[1] = end,
                None => runs.push([start, end]),
            }
        }
        start = end;
    }
    runs
}

fn write(device: &Device, queue: &Queue, held: &mut wgpu::Buffer, bytes: &[u8]) {
    if held.size() < bytes.len() as u64 {
        held.destroy();
        *held = buffer(device, bytes.len().next_power_of_two(), held.usage());
    }
    queue.write_buffer(held, 0, bytes);
}

pub fn buffer(device: &Device, size: usize, usage: BufferUsages) -> wgpu::Buffer {
    let usage = usage | BufferUsages::COPY_DST;
    device.create_buffer(&wgpu::BufferDescriptor { label: None, size: size as u64, usage, mapped_at_creation: false })
}

#[cfg(test)]
mod tests {
    use naga::valid::{Capabilities, ValidationFlags, Validator};

    use super::*;

    /// Validates a shader, and compares the size of its input and of the globals with their Rust twins.
    fn check<P: Primitive>(input: &str) {
        let module = naga::front::wgsl::parse_str(&[COMMON, P::SHADER].concat()).unwrap();
        Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
        let members = |name: &str| {
            let (_, found) = module.types.iter().find(|(_, it)| it.name.as_deref() == Some(name)).unwrap();
            let naga::TypeInner::Struct { members, .. } = &found.inner else { panic!("{name} is no struct") };
            members.iter().map(|it| u64::from(module.types[it.ty].inner.size(module.to_ctx()))).collect::<Vec<_>>()
        };
        assert_eq!(members(input), P::ATTRIBUTES.iter().map(|it| it.format.size()).collect::<Vec<_>>());
        assert_eq!(members(input).iter().sum::<u64>(), size_of::<P>() as u64);
        assert_eq!(members("Globals").iter().sum::<u64>(), size_of::<crate::renderer::Globals>() as u64);
    }

    #[test]
    fn shaders_are_valid_and_match_their_structs() {
        check::<crate::edge::Vertex>("Vertex");
        check::<crate::block::Vertex>("Vertex");
        check::<crate::card::Instance>("Instance");
        check::<crate::glyph::Vertex>("Vertex");
    }
}
