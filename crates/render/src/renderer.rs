//! The device, its surface, and one frame.

use glam::DVec2;
use scene::{Detail, Ink, Minimap, Rect};
use send_wrapper::SendWrapper;
use wgpu::CurrentSurfaceTexture;

use crate::{
    Frame, Inks, Mark, Rasteriser, Weight,
    atlas::Atlas,
    batch::Batch,
    bindings::{self, Bindings, write_texture},
    block, card, edge,
    globals::Globals,
    glyph,
    mesh::{EVERYWHERE, NOWHERE},
    minimap,
    patch::{Meshes, Patch},
    scroll::{COPIED, LastFrame, Scroll},
};

/// How far, in CSS pixels, a pan can go before the pieces in sight are chosen again.
const CULLING_SLACK: f64 = 40.0;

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
    last: LastFrame,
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
        if backend == wgpu::Backend::BrowserWebGpu {
            config.usage |= COPIED;
        }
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
            last: LastFrame::default(),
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
            self.last.places = None;
        }
        let patch = self.prepare(frame);
        let (globals, places) = Globals::new(frame, &patch.sight);
        // From afar there are too many pieces to look through on each frame.
        let is_kept = self.config.usage.contains(COPIED)
            && patch.sight.detail == Detail::Cards
            && !frame.is_zooming
            && frame.remaining == 0.0;
        let before = std::mem::replace(&mut self.last.places, is_kept.then_some(places)).filter(|_| is_kept);
        let scroll = before.map(|before| Scroll::new(before, places, frame.size.map(f64::from).into()));
        self.cull(&patch, frame, scroll.as_ref());
        self.patch = Some(patch);
        self.queue.write_buffer(&self.bindings.globals, 0, bytemuck::bytes_of(&globals));

        let (CurrentSurfaceTexture::Success(target) | CurrentSurfaceTexture::Suboptimal(target)) =
            self.surface.get_current_texture()
        else {
            return Err(GpuError::Lost);
        };
        let [r, g, b, a] = frame.inks[Ink::Canvas as usize].map(f64::from);
        let group = &self.bindings.groups[usize::from(frame.is_zooming)];
        let mut encoder = self.device.create_command_encoder(&Default::default());
        let draws = encode(&mut encoder, &self.batches, group, &target.texture, wgpu::Color { r, g, b, a });
        if is_kept {
            self.last.exchange(&self.device, &mut encoder, &target.texture, scroll);
        }
        self.queue.submit([encoder.finish()]);
        self.queue.present(target);
        Ok(draws)
    }

    /// Does ahead of time what drawing this frame would have to build.
    pub fn get_ready(&mut self, frame: &Frame) {
        self.patch = Some(self.prepare(frame));
    }

    /// Uploads whatever the frame needs that is not on the GPU yet.
    fn prepare(&mut self, frame: &Frame) -> Patch {
        let (scene, camera) = (frame.scene, frame.camera);
        let pixel_ratio = frame.pixel_ratio();
        let is_same_look = self.minimap_look == Some((*frame.inks, pixel_ratio));
        let kept = self
            .patch
            .take()
            .filter(|patch| is_same_look && patch.serves(scene, camera, pixel_ratio, frame.is_zooming));
        let patch = kept.unwrap_or_else(|| self.upload(frame, pixel_ratio));
        if !std::mem::replace(&mut self.is_emphasis_current, true) {
            (self.flags, self.culled_to, self.last.places) = (patch.flags(frame.emphasis), None, None);
            self.bindings.write_emphasis(&self.device, &self.queue, self.flags.clone());
        }
        patch
    }

    fn cull(&mut self, patch: &Patch, frame: &Frame, scroll: Option<&Scroll>) {
        let (camera, wanted) = (frame.camera, frame.camera.region());
        let relative = |region: Rect| patch.sight.relative(region.grown(4.0 / camera.scale()));
        let in_world = |rect: &Rect| {
            Rect::spanning(&[rect.min, rect.max].map(|it| camera.to_world(DVec2::from(it) / frame.pixel_ratio())))
        };
        let regions = match (scroll, self.culled_to.take()) {
            (Some(scroll), _) => scroll
                .uncovered
                .iter()
                .filter(|it| it.has_area())
                .map(in_world)
                .map(relative)
                .chain([NOWHERE])
                .collect(),
            // Cards that are on their way may be anywhere.
            _ if frame.remaining > 0.0 => vec![EVERYWHERE],
            (_, Some(region)) if region.union(wanted) == region => return self.culled_to = Some(region),
            _ => {
                let is_map = patch.sight.detail == Detail::Map;
                let slack = if is_map { patch.sight.region.size() } else { CULLING_SLACK / camera.scale() };
                vec![relative(*self.culled_to.insert(wanted.grown(slack)))]
            }
        };
        let ([edges, blocks, cards, glyphs], device, queue) = (&mut self.batches, &self.device, &self.queue);
        edges.cull(device, queue, &self.meshes.edges, &regions, &self.flags);
        blocks.cull(device, queue, &self.meshes.blocks, &regions, &self.flags);
        cards.cull(device, queue, &self.meshes.cards, &regions, &self.flags);
        glyphs.cull(device, queue, &self.meshes.glyphs, &regions, &self.flags);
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
fn rehearse(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    batches: &[Batch],
    bindings: &Bindings,
    format: wgpu::TextureFormat,
) {
    let target = bindings::texture(device, [1, 1], format, wgpu::TextureUsages::RENDER_ATTACHMENT);
    let mut encoder = device.create_command_encoder(&Default::default());
    encode(&mut encoder, batches, &bindings.groups[0], &target, wgpu::Color::BLACK);
    queue.submit([encoder.finish()]);
}

/// Gives the number of draw calls.
fn encode(
    encoder: &mut wgpu::CommandEncoder,
    batches: &[Batch],
    group: &wgpu::BindGroup,
    target: &wgpu::Texture,
    background: wgpu::Color,
) -> u32 {
    let ops = wgpu::Operations { load: wgpu::LoadOp::Clear(background), store: wgpu::StoreOp::Store };
    let view = &target.create_view(&Default::default());
    let color_attachments =
        &[Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops })];
    let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor { color_attachments, ..Default::default() });
    pass.set_bind_group(0, group, &[]);
    batches.iter().map(|batch| batch.draw(&mut pass)).sum()
}

impl Drop for Renderer {
    /// Browsers otherwise free a device only when they next collect garbage. Chromium 156 can hang the page if one is
    /// destroyed with work under way while another draws, so this waits for the work.
    fn drop(&mut self) {
        if self.backend == wgpu::Backend::BrowserWebGpu {
            let device = SendWrapper::new(self.device.clone());
            self.queue.on_submitted_work_done(move || device.destroy());
        }
    }
}
