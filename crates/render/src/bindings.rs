//! The one bind group that all shaders share: the globals, the emphasis flags and the atlas.

use wgpu::{BindingResource, BindingType, Device, Queue, Texture, TextureFormat, TextureSampleType, TextureUsages};

use crate::{atlas, batch, globals::Globals};

/// Mirrored in `emphasis_of` in `common.wgsl`.
const EMPHASIS_WIDTH: u32 = 2048;

const SAMPLED: TextureUsages = TextureUsages::TEXTURE_BINDING.union(TextureUsages::COPY_DST);

pub struct Bindings {
    pub layout: wgpu::BindGroupLayout,
    /// At rest each texel of the atlas lands on one pixel, and the cheaper nearest sample will do. The second filters.
    pub groups: [wgpu::BindGroup; 2],
    pub globals: wgpu::Buffer,
    pub atlas: Texture,
    emphasis: Texture,
}

impl Bindings {
    pub fn new(device: &Device) -> Self {
        let sampled = |sample_type| BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let (vertex, fragment) = (wgpu::ShaderStages::VERTEX, wgpu::ShaderStages::FRAGMENT);
        let uniform = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let entries = [
            (0, vertex | fragment, uniform),
            (1, vertex, sampled(TextureSampleType::Uint)),
            (2, fragment, sampled(TextureSampleType::Float { filterable: true })),
            (3, fragment, BindingType::Sampler(wgpu::SamplerBindingType::Filtering)),
        ];
        let entries = &entries.map(|(binding, visibility, ty)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility,
            ty,
            count: None,
        });
        let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries });
        let globals = batch::buffer(device, size_of::<Globals>(), wgpu::BufferUsages::UNIFORM);
        let atlas = texture(device, [atlas::SIZE; 2], TextureFormat::Rgba8Unorm, SAMPLED);
        let emphasis = texture(device, [EMPHASIS_WIDTH, 16], TextureFormat::R8Uint, SAMPLED);
        Self { groups: groups(device, &layout, &globals, [&emphasis, &atlas]), layout, globals, atlas, emphasis }
    }

    pub fn write_emphasis(&mut self, device: &Device, queue: &Queue, mut flags: Vec<u8>) {
        let rows = (flags.len() as u32).div_ceil(EMPHASIS_WIDTH);
        if rows > self.emphasis.height() {
            self.emphasis = texture(device, [EMPHASIS_WIDTH, rows.next_power_of_two()], TextureFormat::R8Uint, SAMPLED);
            self.groups = groups(device, &self.layout, &self.globals, [&self.emphasis, &self.atlas]);
        }
        flags.resize((rows * EMPHASIS_WIDTH) as usize, 0);
        write_texture(queue, &self.emphasis, [0, 0], [EMPHASIS_WIDTH, rows], &flags);
    }
}

pub fn write_texture(queue: &Queue, texture: &Texture, [x, y]: [u32; 2], [width, height]: [u32; 2], bytes: &[u8]) {
    queue.write_texture(
        wgpu::TexelCopyTextureInfo { origin: wgpu::Origin3d { x, y, z: 0 }, ..texture.as_image_copy() },
        bytes,
        wgpu::TexelCopyBufferLayout { bytes_per_row: Some(bytes.len() as u32 / height), ..Default::default() },
        wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
    );
}

pub fn texture(device: &Device, [width, height]: [u32; 2], format: TextureFormat, usage: TextureUsages) -> Texture {
    device.create_texture(&wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}

fn groups(
    device: &Device,
    layout: &wgpu::BindGroupLayout,
    globals: &wgpu::Buffer,
    textures: [&Texture; 2],
) -> [wgpu::BindGroup; 2] {
    let [emphasis, atlas] = &textures.map(|texture| texture.create_view(&Default::default()));
    [wgpu::FilterMode::Nearest, wgpu::FilterMode::Linear].map(|filter| {
        let sampler = &device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: filter,
            min_filter: filter,
            ..Default::default()
        });
        let resources = [
            (0, globals.as_entire_binding()),
            (1, BindingResource::TextureView(emphasis)),
            (2, BindingResource::TextureView(atlas)),
            (3, BindingResource::Sampler(sampler)),
        ];
        let entries = &resources.map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource });
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    })
}
