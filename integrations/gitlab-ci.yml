# Copy into .gitlab-ci.yml, and set three CI/CD variables:
# OWLERY_REPOSITORY (the address of your copy of Owlery), OWLERY_SERVER, and OWLERY_TOKEN (masked).
# The job fails unless the protocol is proved. A proof with a hole passes only if Owl.toml names that hole.
prove:
  image: python:3.13
  variables:
    HATCH_BUILD_NO_HOOKS: "true" # The client needs neither `owl` nor the IDE.
  before_script:
    - pip install --quiet "git+$OWLERY_REPOSITORY"
  script:
    - owlery run protocol --server "$OWLERY_SERVER" --through build --out owlery-out --junit owlery-out/junit.xml
  artifacts:
    when: always
    paths: [owlery-out]
    reports:
      junit: owlery-out/junit.xml
