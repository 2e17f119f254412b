//! The device, its surface, and one frame.

use bytemuck::{Pod, Zeroable};
use glam::DVec2;
use scene::{Camera, Detail, Emphasis, Ink, Minimap, Rect, Scene};
use wgpu::CurrentSurfaceTexture;

use crate::{
    Mark, Rasteriser, Weight,
    atlas::Atlas,
    batch::Batch,
    bindings::{self, Bindings, write_texture},
    block, card, edge, glyph,
    mesh::EVERYWHERE,
    minimap,
    patch::{Meshes, Patch},
};

const DIMMING: f32 = 0.62;
const OUT_OF_SIGHT: f32 = -2_048.0;
/// How far, in CSS pixels, a pan can go before the pieces in sight are chosen again.
const CULLING_SLACK: f64 = 40.0;

/// In sRGB, by [`Ink`].
pub type Inks = [[f32; 4]; Ink::NAMES.len()];

/// Mirrors `Globals` in `common.wgsl`.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub struct Globals {
    scale: [f32; 2],
    offset: [f32; 2],
    viewport: [f32; 2],
    pixel_ratio: f32,
    remaining: f32,
    text_scale: f32,
    dimming: f32,
    minimap: [f32; 2],
    window: [f32; 4],
    inks: Inks,
}

#[derive(Debug, thiserror::Error)]
pub enum GpuError {
    #[error("{0}")]
    Surface(#[from] wgpu::CreateSurfaceError),
    #[error("{0}")]
    Adapter(#[from] wgpu::RequestAdapterError),
    #[error("{0}")]
    Device(#[from] wgpu::RequestDeviceError),
    #[error("the graphics adapter cannot draw to this canvas")]
    Unsupported,
    #[error("the canvas has lost its graphics device")]
    Lost,
}

pub struct Frame<'a> {
    pub scene: &'a Scene,
    pub emphasis: &'a Emphasis,
    pub camera: &'a Camera,
    /// In device pixels.
    pub size: [u32; 2],
    pub inks: &'a Inks,
    /// The share of the scene's move that is still to come.
    pub remaining: f32,
    /// Text may be rough, since another frame follows.
    pub is_zooming: bool,
}

pub struct Renderer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    surface: wgpu::Surface<'static>,
    config: wgpu::SurfaceConfiguration,
    backend: wgpu::Backend,
    /// In the order drawn: edges, blocks, cards, glyphs.
    batches: [Batch; 4],
    bindings: Bindings,
    atlas: Atlas,
    meshes: Meshes,
    patch: Option<Patch>,
    /// The part of the patch that is drawn.
    culled_to: Option<Rect>,
    /// The colours and the pixel ratio of the minimap in the atlas.
    minimap_look: Option<(Inks, f64)>,
    /// Of each slot.
    flags: Vec<u8>,
    is_emphasis_current: bool,
    patches_made: u32,
}

impl Renderer {
    /// `on_lost` is called if the device is lost; then make a new renderer on a new canvas.
    pub async fn new(
        target: wgpu::SurfaceTarget<'static>,
        rasteriser: Box<dyn Rasteriser>,
        on_lost: impl Fn() + Send + 'static,
    ) -> Result<Self, GpuError> {
        let instance =
            wgpu::util::new_instance_with_webgpu_detection(wgpu::InstanceDescriptor::new_without_display_handle())
                .await;
        let surface = instance.create_surface(target)?;
        let options = wgpu::RequestAdapterOptions { compatible_surface: Some(&surface), ..Default::default() };
        let adapter = instance.request_adapter(&options).await?;
        let required_limits = wgpu::Limits::downlevel_webgl2_defaults().using_resolution(adapter.limits());
        let (device, queue) =
            adapter.request_device(&wgpu::DeviceDescriptor { required_limits, ..Default::default() }).await?;
        device.set_device_lost_callback(move |_, _| on_lost());

        let mut config = surface.get_default_config(&adapter, 0, 0).ok_or(GpuError::Unsupported)?;
        // Blending in sRGB, as the browser does, keeps text its usual weight and both back ends alike.
        config.format = config.format.remove_srgb_suffix();
        let bindings = Bindings::new(&device);
        let layouts = [Some(&bindings.layout)];
        let layout = wgpu::PipelineLayoutDescriptor { bind_group_layouts: &layouts, ..Default::default() };
        let layout = device.create_pipeline_layout(&layout);
        let batches = [
            Batch::new::<edge::Vertex>,
            Batch::new::<block::Vertex>,
            Batch::new::<card::Instance>,
            Batch::new::<glyph::Vertex>,
        ]
        .map(|new| new(&device, &layout, config.format));
        rehearse(&device, &queue, &batches, &bindings, config.format);
        let (backend, mut atlas) = (adapter.get_info().backend, Atlas::new(rasteriser));
        // The first glyph loads the font, which is better done while the first scene is still on its way.
        atlas.entry(&Mark::Letter('e', Weight::Medium), scene::TITLE_FONT, 0.0);
        Ok(Self {
            device,
            queue,
            surface,
            config,
            backend,
            batches,
            bindings,
            atlas,
            meshes: Meshes::default(),
            patch: None,
            culled_to: None,
            flags: Vec::new(),
            minimap_look: None,
            is_emphasis_current: false,
            patches_made: 0,
        })
    }

    pub fn backend(&self) -> &'static str {
        if self.backend == wgpu::Backend::Gl { "webgl2" } else { "webgpu" }
    }

    /// Of the last frame.
    pub fn size(&self) -> [u32; 2] {
        [self.config.width, self.config.height]
    }

    pub fn max_size(&self) -> u32 {
        self.device.limits().max_texture_dimension_2d
    }

    /// How many times geometry has been built.
    pub fn patches_made(&self) -> u32 {
        self.patches_made
    }

    pub fn scene_changed(&mut self) {
        (self.patch, self.minimap_look) = (None, None);
    }

    pub fn emphasis_changed(&mut self) {
        self.is_emphasis_current = false;
    }

    /// Gives the number of draw calls.
    pub fn draw(&mut self, frame: &Frame) -> Result<u32, GpuError> {
        if frame.size != self.size() {
            [self.config.width, self.config.height] = frame.size;
            self.surface.configure(&self.device, &self.config);
        }
        let globals = self.prepare(frame);
        self.queue.write_buffer(&self.bindings.globals, 0, bytemuck::bytes_of(&globals));

        let (CurrentSurfaceTexture::Success(target) | CurrentSurfaceTexture::Suboptimal(target)) =
            self.surface.get_current_texture()
        else {
            return Err(GpuError::Lost);
        };
        let [r, g, b, a] = frame.inks[Ink::Canvas as usize].map(f64::from);
        let group = &self.bindings.groups[usize::from(frame.is_zooming)];
        let draws = submit(&self.device, &self.queue, &self.batches, group, &target.texture, wgpu::Color { r, g, b, a });
        self.queue.present(target);
        Ok(draws)
    }

    /// Does ahead of time what drawing this frame would have to build.
    pub fn get_ready(&mut self, frame: &Frame) {
        self.prepare(frame);
    }

    /// Uploads whatever the frame needs that is not on the GPU yet.
    fn prepare(&mut self, frame: &Frame) -> Globals {
        let (scene, camera) = (frame.scene, frame.camera);
        let size = DVec2::from(frame.size.map(f64::from));
        let pixel_ratio = size.x / camera.viewport.x;
        let is_same_look = self.minimap_look == Some((*frame.inks, pixel_ratio));
        let kept = self
            .patch
            .take()
            .filter(|patch| is_same_look && patch.serves(scene, camera, pixel_ratio, frame.is_zooming));
        let patch = kept.unwrap_or_else(|| self.upload(frame, pixel_ratio));
        if !std::mem::replace(&mut self.is_emphasis_current, true) {
            (self.flags, self.culled_to) = (patch.flags(frame.emphasis), None);
            self.bindings.write_emphasis(&self.device, &self.queue, self.flags.clone());
        }
        self.cull(&patch, frame);
        let sight = &self.patch.insert(patch).sight;
        // The world's origin sits on a whole pixel, so that a pan moves all cards alike and none jitters.
        let scale = camera.scale() * pixel_ratio;
        let offset = (size / 2.0 - camera.centre * scale).round() + sight.origin * scale;
        let minimap = Minimap::shown(camera, scene.bounds);
        let on_screen = |point: [f64; 2]| (DVec2::from(point) * pixel_ratio).round().as_vec2().to_array();
        let window = minimap.map(|it| it.window(camera)).map(|it| [it.min, it.max].map(on_screen));
        Globals {
            scale: scale.as_vec2().into(),
            offset: offset.as_vec2().into(),
            viewport: size.as_vec2().into(),
            pixel_ratio: pixel_ratio as f32,
            remaining: frame.remaining,
            text_scale: (camera.scale().x / sight.scale.x) as f32,
            dimming: if frame.emphasis.dims_the_rest { DIMMING } else { 0.0 },
            minimap: minimap.map_or([OUT_OF_SIGHT; 2], |minimap| on_screen(minimap.rect.min)),
            window: window.map_or([OUT_OF_SIGHT; 4], bytemuck::cast),
            inks: *frame.inks,
        }
    }

    /// Cards that are on their way may be anywhere.
    fn cull(&mut self, patch: &Patch, frame: &Frame) {
        // From afar there are too many pieces to look through on each frame, and they are tiny.
        let (wanted, is_moving) = (frame.camera.region(), frame.remaining > 0.0);
        let slack = if patch.sight.detail == Detail::Map {
            patch.sight.region.size()
        } else {
            CULLING_SLACK / frame.camera.scale()
        };
        if !is_moving && self.culled_to.is_some_and(|region| region.union(wanted) == region) {
            return;
        }
        self.culled_to = (!is_moving).then(|| wanted.grown(slack));
        let region =
            self.culled_to.map_or(EVERYWHERE, |region| patch.sight.relative(region.grown(4.0 / frame.camera.scale())));
        let ([edges, blocks, cards, glyphs], device, queue) = (&mut self.batches, &self.device, &self.queue);
        edges.cull(device, queue, &self.meshes.edges, region, &self.flags);
        blocks.cull(device, queue, &self.meshes.blocks, region, &self.flags);
        cards.cull(device, queue, &self.meshes.cards, region, &self.flags);
        glyphs.cull(device, queue, &self.meshes.glyphs, region, &self.flags);
    }

    fn upload(&mut self, Frame { scene, camera, inks, is_zooming, .. }: &Frame, pixel_ratio: f64) -> Patch {
        let (patch, meshes) = (Patch::new(scene, camera, pixel_ratio, *is_zooming), &mut self.meshes);
        for is_last_try in [false, true] {
            if self.minimap_look.replace((**inks, pixel_ratio)) != self.minimap_look || self.atlas.picture.is_none() {
                self.atlas.set_picture(minimap::paint(
                    scene,
                    &Minimap::new(camera.viewport, scene.bounds),
                    inks,
                    pixel_ratio,
                ));
            }
            patch.build(scene, &mut self.atlas, meshes);
            if is_last_try || !self.atlas.has_overflowed {
                break;
            }
            self.atlas.clear();
        }
        for (corner, bitmap) in self.atlas.unsent.drain(..) {
            write_texture(&self.queue, &self.bindings.atlas, corner, bitmap.size, &bitmap.pixels);
        }
        let ([edges, blocks, cards, glyphs], device, queue) = (&mut self.batches, &self.device, &self.queue);
        edges.upload(device, queue, &meshes.edges);
        blocks.upload(device, queue, &meshes.blocks);
        cards.upload(device, queue, &meshes.cards);
        glyphs.upload(device, queue, &meshes.glyphs);
        self.is_emphasis_current = false;
        self.patches_made += 1;
        patch
    }
}

/// Draws nothing with each pipeline. Drivers compile at the first draw, which is better done while the first scene is
/// still on its way.
fn rehearse(device: &wgpu::Device, queue: &wgpu::Queue, batches: &[Batch], bindings: &Bindings, format: wgpu::TextureFormat) {
    let target = bindings::texture(device, [1, 1], format, wgpu::TextureUsages::RENDER_ATTACHMENT);
    submit(device, queue, batches, &bindings.groups[0], &target, wgpu::Color::BLACK);
}

/// Gives the number of draw calls.
fn submit(device: &wgpu::Device, queue: &wgpu::Queue, batches: &[Batch], group: &wgpu::BindGroup, target: &wgpu::Texture, background: wgpu::Color) -> u32 {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(background), store: wgpu::StoreOp::Store };
    let view = &target.create_view(&Default::default());
    let color_attachments = &[Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })];
    let mut encoder = device.create_command_encoder(&Default::default());
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
    pass.set_bind_group(0, group, &[]);
    let draws = batches.iter().map(|batch| batch.draw(&mut pass)).sum();
    drop(pass);
    queue.submit([encoder.finish()]);
    draws
}

impl Drop for Renderer {
    /// Browsers otherwise free a device only when they next collect garbage.
    fn drop(&mut self) {
        self.device.destroy();
    }
}
