//! What the four primitives share: pipelines, buffers that grow, and a fixed number of draws.

use bytemuck::Pod;
use wgpu::{BufferUsages, Device, Queue, VertexStepMode};

use crate::mesh::{Bounds, Mesh};

const COMMON: &str = include_str!("../../../shaders/common.wgsl");

/// A vertex or instance type, with the shader that reads it.
pub trait Primitive: Pod {
    const SHADER: &str;
    const ATTRIBUTES: &[wgpu::VertexAttribute];
    /// Instances are strips made from the vertex index; vertices are indexed triangles.
    const STEP: VertexStepMode = VertexStepMode::Vertex;
    const DRAWS: &[Draw] = &[Draw::USUAL];
}

/// One pass over a primitive's buffer.
pub struct Draw {
    pub vertex: &'static str,
    pub fragment: &'static str,
    /// Of an instance.
    pub vertices: u32,
    pub blends: bool,
}

impl Draw {
    pub const USUAL: Self = Self { vertex: "vertex", fragment: "fragment", vertices: 0, blends: true };
}

pub struct Batch {
    draws: Vec<(wgpu::RenderPipeline, u32)>,
    step: VertexStepMode,
    items: wgpu::Buffer,
    indices: wgpu::Buffer,
    /// The instances, or indices, that are drawn: how many, their runs, and their bytes.
    count: u32,
    runs: Vec<[u32; 2]>,
    chosen: Vec<u8>,
}

impl Batch {
    pub fn new<P: Primitive>(device: &Device, layout: &wgpu::PipelineLayout, format: wgpu::TextureFormat) -> Self {
        let items = wgpu::VertexBufferLayout {
            array_stride: size_of::<P>() as u64,
            step_mode: P::STEP,
            attributes: P::ATTRIBUTES,
        };
        Self::from_parts(device, layout, format, P::SHADER, P::DRAWS, items)
    }

    fn from_parts(
        device: &Device,
        layout: &wgpu::PipelineLayout,
        format: wgpu::TextureFormat,
        shader: &str,
        draws: &[Draw],
        items: wgpu::VertexBufferLayout,
    ) -> Self {
        let source = wgpu::ShaderSource::Wgsl([COMMON, shader].concat().into());
        let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
        let (step, buffers) = (items.step_mode, &[Some(items)]);
        let topology = match step {
            VertexStepMode::Vertex => wgpu::PrimitiveTopology::TriangleList,
            VertexStepMode::Instance => wgpu::PrimitiveTopology::TriangleStrip,
        };
        let pipeline = |&Draw { vertex, fragment, blends, .. }: &Draw| {
            let blend = blends.then_some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: None,
                layout: Some(layout),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers,
                },
                fragment: Some(wgpu::FragmentState {
                    module,
                    entry_point: Some(fragment),
                    compilation_options: Default::default(),
                    targets: &[Some(wgpu::ColorTargetState { format, blend, write_mask: wgpu::ColorWrites::ALL })],
                }),
                primitive: wgpu::PrimitiveState { topology, ..Default::default() },
                depth_stencil: None,
                multisample: Default::default(),
                multiview_mask: None,
                cache: None,
            })
        };
        let draws = draws.iter().map(|draw| (pipeline(draw), draw.vertices)).collect();
        let [items, indices] = [BufferUsages::VERTEX, BufferUsages::INDEX].map(|usage| buffer(device, 256, usage));
        // New buffers are zeros, which is one primitive of no size.
        let count = if step == VertexStepMode::Instance { 1 } else { 3 };
        Self { draws, step, items, indices, count, runs: Vec::new(), chosen: Vec::new() }
    }

    /// Nothing of it is drawn until it has been culled.
    pub fn upload<P: Primitive>(&mut self, device: &Device, queue: &Queue, mesh: &Mesh<P>) {
        self.runs.clear();
        if self.step == VertexStepMode::Vertex {
            write(device, queue, &mut self.items, bytemuck::cast_slice(&mesh.items));
        }
    }

    /// Keeps to the pieces that some regions touch. A software rasteriser pays for triangles that are out of sight too.
    pub fn cull<P: Primitive>(
        &mut self,
        device: &Device,
        queue: &Queue,
        mesh: &Mesh<P>,
        regions: &[Bounds],
        flags: &[u8],
    ) {
        let (held, all, size) = match P::STEP {
            VertexStepMode::Vertex => (&mut self.indices, bytemuck::cast_slice(&mesh.indices), size_of::<u32>()),
            VertexStepMode::Instance => (&mut self.items, bytemuck::cast_slice::<_, u8>(&mesh.items), size_of::<P>()),
        };
        let runs = mesh.pieces.runs(regions, flags);
        if runs != self.runs {
            self.chosen.clear();
            runs.iter().for_each(|&[start, end]| {
                self.chosen.extend_from_slice(&all[start as usize * size..end as usize * size])
            });
            write(device, queue, held, &self.chosen);
            (self.count, self.runs) = ((self.chosen.len() / size) as u32, runs);
        }
    }

    /// Gives the number of draw calls.
    pub fn draw(&self, pass: &mut wgpu::RenderPass) -> u32 {
        pass.set_vertex_buffer(0, self.items.slice(..));
        for (pipeline, vertices) in &self.draws {
            pass.set_pipeline(pipeline);
            if self.step == VertexStepMode::Instance {
                pass.draw(0..*vertices, 0..self.count);
            } else {
                pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
                pass.draw_indexed(0..self.count, 0, 0..1);
            }
        }
        self.draws.len() as u32
    }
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
        assert_eq!(members("Globals").iter().sum::<u64>(), size_of::<crate::globals::Globals>() as u64);
    }

    #[test]
    fn shaders_are_valid_and_match_their_structs() {
        check::<crate::edge::Vertex>("Vertex");
        check::<crate::block::Vertex>("Vertex");
        check::<crate::card::Instance>("Instance");
        check::<crate::glyph::Vertex>("Vertex");
    }
}
