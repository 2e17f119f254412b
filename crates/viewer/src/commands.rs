//! What the user can ask of a view, from the canvas, the panels or the element's methods.

use std::rc::Rc;

use scene::{ALL_GROUPS, Action, Hit, MAX_ACTIONS, Shape, controls::Command, overflow_side};

use crate::{app::App, input::ZOOM_STEP};

impl App {
    pub fn obey(self: &Rc<Self>, command: Command) {
        let (stage, scene) = (&self.stage, self.stage.scene());
        match command {
            Command::Open { focus, select } => self.change(|saved| {
                saved.selected.take_if(|selected| Some(&*selected) != focus.as_ref());
                (saved.view.focus, saved.view.select, saved.view.actions) = (focus, select, Vec::new());
                (saved.camera, saved.view.is_incident) = (None, false);
                if saved.view.is_start() {
                    (saved.view.frozen, saved.view.hide, saved.view.only, saved.view.compare) = Default::default();
                }
            }),
            Command::Incident(asset) => self.change(|saved| {
                (saved.view.is_incident, saved.view.actions, saved.view.compare) = (asset.is_some(), Vec::new(), None);
                if asset.is_some() {
                    (saved.view.focus, saved.view.select, saved.selected) = (asset, None, None);
                }
                saved.camera = None;
            }),
            Command::SelectEdges(segment) => {
                self.obey(Command::Select(None));
                self.select_edges(Some(segment));
            }
            Command::At(at) => self.change(|saved| saved.view.at = at),
            Command::Context(context) => self.change(|saved| saved.view.context = context),
            Command::Compare(other) => {
                self.obey(Command::Select(None));
                self.change(|saved| saved.view.compare = other);
            }
            Command::Select(id) => {
                self.dismiss_refusal();
                self.select_edges(None);
                self.change(|saved| saved.selected = id);
            }
            Command::GoTo(id) => match scene.find(&id) {
                Some(card) => {
                    self.obey(Command::Select(Some(id)));
                    stage.go_to(card);
                }
                None => self.obey(Command::Open { focus: Some(id), select: None }),
            },
            Command::Act(action) => self.act(action),
            Command::Deepen(side, by) => self.change(|saved| {
                // Asking for more of a side that was collapsed must show some.
                saved.view.actions.retain(|action| by < 0 || !matches!(action, Action::Collapse(_, it) if *it == side));
                let hops = saved.view.depth[side].saturating_add_signed(by);
                self.set_depth(&mut saved.view, side, hops);
            }),
            Command::ToggleFold => self.change(|saved| saved.view.fold ^= true),
            Command::Group(group) => self.change(|saved| {
                saved.view.group = group;
                saved.view.actions.retain(|action| !matches!(action, Action::Open(_) | Action::Close(_)));
            }),
            Command::Filter(hide, only) => self.change(|saved| {
                (saved.view.hide, saved.view.only) = (hide, only);
                saved.view.actions.retain(|action| !matches!(action, Action::Depth(..)));
            }),
            Command::Lens(lens) => self.change(|saved| saved.view.lens = lens),
            Command::ToggleList => self.change(|saved| saved.list ^= true),
            Command::Thaw => self.change(|saved| saved.view.frozen = None),
            Command::Reload => self.reload(),
            Command::Recentre => scene.focus.map_or_else(|| stage.fit(), |focus| stage.go_to(focus)),
            Command::Fit => stage.fit(),
            Command::ZoomIn => stage.zoom_step(ZOOM_STEP),
            Command::ZoomOut => stage.zoom_step(ZOOM_STEP.recip()),
        }
    }

    /// What a click there does.
    pub fn meaning(&self, hit: Hit) -> Command {
        let scene = self.stage.scene();
        let at = match hit {
            Hit::Header(group) => return Command::Act(Action::Close(scene.groups[group as usize].id.clone())),
            Hit::Segment(segment) => return Command::SelectEdges(segment),
            Hit::Card(card) | Hit::Handle(card, _) | Hit::SearchButton(card) => card,
        };
        let (card, id) = (&scene.cards[at as usize], scene.id(at).to_owned());
        match (hit, card.shape) {
            (Hit::Handle(..), _) if card.is_uncertain => Command::Reload,
            (_, Shape::Group(_)) => Command::Act(Action::Open(id)),
            (Hit::Handle(_, side), _) if card.unshown[side] > 0 => Command::Act(Action::Expand(id, side)),
            (Hit::Handle(_, side), _) => Command::Act(Action::Collapse(id, side)),
            (Hit::Card(_), Shape::Overflow(side)) => {
                Command::Act(Action::Expand(overflow_side(&id).map_or("", |it| it.0).to_owned(), side))
            }
            _ => Command::Select(Some(id)),
        }
    }

    /// An overflow card stands for its hub's side. Expanding a closed group opens it.
    pub fn act_by_name(self: &Rc<Self>, mut action: Action) -> Result<(), String> {
        let (scene, is_expansion) = (self.stage.scene(), matches!(action, Action::Expand(..)));
        match &mut action {
            Action::Expand(name, side) | Action::Collapse(name, side) => {
                let card = scene.find(name).ok_or_else(|| ["no one card is named \"", name, "\""].concat())?;
                let (id, shape) = (scene.id(card), scene.cards[card as usize].shape);
                let (id, direction) =
                    overflow_side(id).filter(|_| matches!(shape, Shape::Overflow(_))).unwrap_or((id, *side));
                (*name, *side) = (id.to_owned(), direction);
                if matches!(shape, Shape::Group(_)) {
                    action = if is_expansion { Action::Open } else { Action::Close }(id.to_owned());
                }
            }
            Action::Open(name) | Action::Close(name) if name != ALL_GROUPS => {
                *name =
                    scene.find_group(name).ok_or_else(|| ["no one group is named \"", name, "\""].concat())?.id.clone();
            }
            _ => {}
        }
        self.act(action);
        Ok(())
    }

    pub fn act(self: &Rc<Self>, action: Action) {
        let (before, scene) = (self.save().view, self.stage.scene());
        if before.is_start() {
            return;
        }
        let mut after = before.clone();
        after.push(action.clone());
        if after.actions.len() > MAX_ACTIONS {
            return self
                .refuse(format!("a view holds {MAX_ACTIONS} actions at most; focus on an asset to go on").into());
        }
        if let Action::Expand(id, side) = &action
            && scene.find(id).is_some_and(|card| !scene.cards[card as usize].has_unfetched[*side])
        {
            self.loader.reuse(&before, &after);
        }
        self.change(|saved| saved.view = after);
    }
}
