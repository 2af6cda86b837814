site_name: Surefoot
site_description: Whole-body control for humanoid robots, from a URDF or MJCF file.
# So that site/index.html also opens as a file.
use_directory_urls: false

theme:
  name: material
  font: false # nothing is fetched
  icon:
    logo: material/walk
  features: [content.code.copy, navigation.footer, navigation.indexes, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: blue grey
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: blue grey
extra_css: [assets/manual.css]

validation:
  omitted_files: warn
  unrecognized_links: warn
  anchors: warn

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            allow_inspection: false
            docstring_section_style: list
            docstring_options:
              warn_missing_types: false
            filters: ["!^_"]
            inherited_members: true
            line_length: 88
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_labels: false
            show_root_heading: true
            show_source: false

nav:
  - Home: index.md
  - getting-started.md
  - humanoid.md
  - Use your own robot:
      - robots.md
      - check.md
  - Get about:
      - walking.md
      - running.md
      - pushes.md
      - navigation.md
      - planned-motion.md
  - Work with the whole body:
      - hands.md
      - manipulation.md
      - clips.md
  - Write your own control:
      - own-loop.md
      - tasks.md
      - controller.md
      - copies.md
  - Simulate and watch:
      - simulation.md
      - live.md
      - reports.md
  - Run a real robot:
      - From gantry to first walk: hardware.md
      - measured-data.md
  - Use or train a policy:
      - policies.md
      - learning.md
  - Run experiments:
      - compare.md
      - studies.md
      - study-files.md
      - study-controllers.md
  - Study the methods:
      - gait.md
      - cascade.md
      - solver.md
      - grasping.md
      - strikes.md
  - The toolbox:
      - toolbox/README.md
      - toolbox/joints.md
      - toolbox/redundancy.md
      - toolbox/inverse-kinematics.md
      - toolbox/contacts.md
      - toolbox/distribution.md
      - toolbox/chains.md
      - toolbox/stability.md
      - toolbox/pendulums.md
      - toolbox/momentum.md
      - toolbox/dynamics.md
      - toolbox/balancer.md
      - toolbox/stabilisers.md
      - toolbox/synergies.md
      - toolbox/simulation.md
  - Look up:
      - cli.md
      - conventions.md
      - figures.md
      - limits.md
      - architecture.md
  - Reference:
      - reference/index.md
      - reference/robot.md
      - reference/control.md
      - reference/balance.md
      - reference/walking.md
      - reference/humanoid.md
      - reference/clips.md
      - reference/manipulation.md
      - reference/hardware.md
      - reference/sim.md
      - reference/policies.md
      - reference/learning.md
      - reference/studies.md
      - reference/views.md
      - reference/hierarchy.md
      - reference/mechanics.md
