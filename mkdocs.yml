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
  - Command line: cli.md
  - Your own robot:
      - robots.md
      - check.md
  - humanoid.md
  - clips.md
  - Walking:
      - walking.md
      - navigation.md
      - planned-motion.md
      - cascade.md
  - Control:
      - controller.md
      - tasks.md
      - own-loop.md
      - solver.md
  - manipulation.md
  - simulation.md
  - live.md
  - policies.md
  - learning.md
  - hardware.md
  - Studies:
      - studies.md
      - study-files.md
      - study-controllers.md
      - compare.md
      - measured-data.md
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
  - conventions.md
  - architecture.md
  - figures.md
  - limits.md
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
